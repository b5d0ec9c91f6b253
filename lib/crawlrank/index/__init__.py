"""The search index: building a shard of it, and reading one from a memory-mapped file."""
