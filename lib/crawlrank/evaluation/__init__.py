"""Measuring a ranking against relevance judgments."""
