"""Training of the classifier that finds a page's main text. `make train` runs it."""
