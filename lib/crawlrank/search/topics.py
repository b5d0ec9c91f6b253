"""A topic's community, worked out on the spot from a finished corpus."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.corpus.index_files import index_parts
from crawlrank.corpus.part import Part
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.communities import TOPIC_STORE
from crawlrank.errors import CrawlrankError
from crawlrank.search.results import PageRef, Record
from crawlrank.settings.communities import Method
from crawlrank.text.stems import Stemming
from crawlrank.topics.topic_file import parse_topic

# Scoring a topic takes SciPy, which a service that only searches need not load.
if TYPE_CHECKING:
    from crawlrank.topics.store import Store


class TopicPage(PageRef):
    """A row of `topic_pages`, with the page's title."""

    rank: int
    score: float
    authority: float
    hub: float
    member: bool


class Cited(Record):
    captured: bool
    citing_sites: int
    citing_pages: int


class CitedSite(Cited):
    domain: str


class CitedUrl(Cited):
    url: str


class TopicCommunity(Record):
    """A row of `topics`, with the topic's best pages, authorities and hubs."""

    topic: str
    words: str
    size: int
    terms: tuple[str, ...]
    links_inside: int
    links_outside: int
    pages: tuple[TopicPage, ...]
    authorities: tuple[TopicPage, ...]
    hubs: tuple[TopicPage, ...]
    cited_sites: tuple[CitedSite, ...]
    cited_urls: tuple[CitedUrl, ...]
    missing_examples: tuple[str, ...]


@dataclass(frozen=True)
class TopicFinder:
    """Answers as the `communities` stage would have. Threads may share one."""

    store: "Store"
    method: Method
    stemming: Stemming

    @classmethod
    def open(cls, corpus: Corpus) -> Self:
        corpus.entry("communities")
        if not corpus.has("communities"):
            raise CrawlrankError(
                f"{corpus.root} has changed since `communities` ran: run `crawlrank communities` again."
            )
        return cls.as_built(corpus, index_parts(corpus))

    @classmethod
    def as_built(cls, corpus: Corpus, index: Iterable[Part]) -> Self:
        """Open what `communities` stored, even if the stages before it have been built again."""
        from crawlrank.topics.store import Store

        corpus.entry("communities")
        settings = corpus.built_with()
        stemming = Stemming(settings.terms.english, settings.terms.russian)
        return cls(Store.open(corpus.parts(TOPIC_STORE), index), settings.communities.method, stemming)

    def find(self, description: str, limit: int = 10) -> TopicCommunity:
        """Take words and example URLs, and give lists of at most `limit` entries."""
        from crawlrank.topics.given import MAX_PAGES, rank_topic

        if re.search(r"[\ud800-\udfff]", description):
            raise CrawlrankError("The topic is not valid text: set the terminal's encoding to UTF-8.")
        topic = parse_topic(description)
        if not topic.id:
            raise CrawlrankError("The topic is empty: give a few words, or the URL of an example page.")
        if not 1 <= limit <= MAX_PAGES:
            raise CrawlrankError(f"The limit must be from 1 to {MAX_PAGES:,}, not {limit:,}.")
        ranked = rank_topic(self.store, topic, self.method, self.stemming)
        lists = {
            "pages": ranked.pages[:limit].to_pylist(),
            "authorities": _highest(ranked.pages, "authority")[:limit].to_pylist(),
            "hubs": _highest(ranked.pages, "hub")[:limit].to_pylist(),
            **{name: ranked.summary[name][:limit] for name in ("cited_sites", "cited_urls")},
        }
        return TopicCommunity.model_validate(ranked.summary | lists)


def _highest(pages: pa.Table, column: str) -> pa.Table:
    return pages.filter(pc.field(column) > 0).sort_by([(column, "descending")])
