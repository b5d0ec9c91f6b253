"""The engine for graphs that are too large for the driver. It collects nothing but sums."""
