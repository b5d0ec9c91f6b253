"""Settings of `duplicates`."""

from crawlrank.settings.section import Section


class DuplicatesSettings(Section):
    """The `[duplicates]` section."""
