"""Bytes to records: formats, splits and damage."""
