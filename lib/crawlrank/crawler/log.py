"""One line of a crawl's log."""

from pydantic import AwareDatetime, BaseModel, ConfigDict

from crawlrank.crawler.outcomes import Outcome


class LogLine(BaseModel):
    """docs/crawl.md explains the fields. Those of later releases are passed over."""

    model_config = ConfigDict(frozen=True)

    time: AwareDatetime
    url: str
    outcome: Outcome
    score: float | None = None
    parent: str | None = None
    depth: int = 0
    relevance: float | None = None
    status: int | None = None
    location: str | None = None
    retry_after: float | None = None
    detail: str | None = None
    file: str | None = None
    offset: int | None = None
    length: int | None = None
