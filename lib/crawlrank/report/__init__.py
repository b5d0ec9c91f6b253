"""What the report shows of a corpus: figures that have a JSON form, and the shapes that draw them."""
