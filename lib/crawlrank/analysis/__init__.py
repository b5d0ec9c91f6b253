"""A finished corpus for other tools: SQL, rows, graphs and text."""
