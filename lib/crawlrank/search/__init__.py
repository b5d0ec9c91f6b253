"""Answering queries from a finished corpus: query language, ranking models, folding and snippets."""
