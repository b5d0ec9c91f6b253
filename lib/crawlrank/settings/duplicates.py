"""Settings of `duplicates`."""

from pydantic import Field

from crawlrank.settings.section import Section


class DuplicatesSettings(Section):
    """The `[duplicates]` section."""

    threshold: float = Field(default=0.8, ge=0.3, le=1)
    """The least Jaccard similarity of word 5-grams between a page and its group's canonical page."""
