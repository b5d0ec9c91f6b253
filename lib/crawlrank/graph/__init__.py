"""Link analysis on sparse matrices, in which row i holds the links that leave node i."""
