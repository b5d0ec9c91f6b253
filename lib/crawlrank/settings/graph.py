"""Settings of `graph`."""

from crawlrank.settings.section import Section


class GraphSettings(Section):
    """The `[graph]` section."""
