"""Ingest, in two halves: `parse` reads each archive once into `_parsed`, and `derive` makes the tables from that."""
