"""Near-duplicates: shingles, MinHash candidates and verified groups."""
