"""Settings of `graph`."""

from typing import Literal

from pydantic import Field

from crawlrank.settings.section import Section


class GraphSettings(Section):
    """The `[graph]` section."""

    same_site_links: Literal["auto", "keep", "drop"] = "auto"
    """Whether links within a site make hubs and authorities. `auto` drops them, unless under a tenth of the pages have
    a link from another site: then it keeps those that are not navigation."""

    engine: Literal["auto", "memory", "graphframes"] = "auto"
    """Where graphs are ranked. `auto` uses the driver's memory wherever a graph fits, and GraphFrames otherwise."""

    max_in_memory: int = Field(default=2_000_000_000, ge=0)
    """The largest graph, in nodes plus links, that `auto` ranks on the driver, however much memory is free."""

    jars: str | None = Field(default=None, exclude=True)
    """A folder that holds the two GraphFrames jars. Unless it is set or spark-submit was given them, they are fetched
    when that engine is first used."""

    max_rounds: int = Field(default=500, ge=1)
    """A ranking that has not converged after this many rounds, or a walk for the bow-tie in GraphFrames, stops
    with a warning."""
