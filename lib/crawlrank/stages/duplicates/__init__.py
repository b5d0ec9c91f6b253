"""The `duplicates` stage."""
