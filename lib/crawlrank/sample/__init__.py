"""A small made-up crawl, for the demo and for tests."""
