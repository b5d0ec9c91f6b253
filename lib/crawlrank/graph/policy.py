"""Which links make hubs and authorities. Both engines go by this."""

from enum import StrEnum
from typing import Any

MIN_CITING_SITES = 2
"""A URL that was never captured is ranked if this many other sites link to it."""

MIN_CITED_SHARE = 0.1
"""Links between sites are enough to rank by if this share of what was crawled has one."""


class Policy(StrEnum):
    """What becomes of links within a site. Links between sites always count."""

    DROP = "drop"
    CONTENT = "content"
    KEEP = "keep"

    def counts(self, same_site: Any, navigation: Any) -> Any:
        """Tell which links count, given two NumPy arrays or two Spark columns."""
        return ~same_site | (~navigation & (self is Policy.CONTENT)) | (self is Policy.KEEP)


def choose_policy(setting: str, crawled: int, cited: int) -> Policy:
    """Settle `graph.same_site_links`, given how many of the crawled nodes have a link from another site."""
    if setting != "auto":
        return Policy(setting)
    return Policy.DROP if cited >= MIN_CITED_SHARE * crawled else Policy.CONTENT
