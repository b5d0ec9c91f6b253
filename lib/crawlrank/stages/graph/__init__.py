"""The `graph` stage."""
