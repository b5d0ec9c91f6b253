"""Search across processes: shard servers, the front end that asks them, and the messages between the two."""
