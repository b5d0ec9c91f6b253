"""The schema of every table, declared once, in a module for each stage."""
