"""The corpus on disk: tables, manifest, staged writes. No other package knows the layout."""
