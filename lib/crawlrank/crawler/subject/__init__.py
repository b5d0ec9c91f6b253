"""What strategies know of the topic, and what they learn of it from fetched pages."""
