"""Global IDF: the summary that a shard publishes, and the statistics that summaries give when merged."""
