"""`hits`: the authorities of the graph crawled so far, whatever they say."""

from collections.abc import Mapping

from scipy.sparse import csr_array

from crawlrank.crawler.subject.sparse import Cells, Schedule
from crawlrank.crawler.subject.topic import Reading, Topic
from crawlrank.graph.convergence import Stopping
from crawlrank.graph.hits import hits

_ROUGHLY = Stopping(1e-3, 30)


class Hits:
    """Between two runs of HITS, a new page is taken for a hub by what it links to, and adds to those authorities."""

    def __init__(self, topic: Topic) -> None:
        self._links = Cells()
        self._schedule = Schedule()
        self._authority: dict[int, float] = {}
        self._strength = 1.0

    def score(self, page: Reading) -> Mapping[int, float]:
        targets = [link.id for link in page.links]
        self._links.add(page.id, targets, 1)
        if self._schedule.is_due_after_page() and len(self._links):
            sources, ends, ones = self._links.since()
            graph = csr_array((ones, (sources, ends)))
            authority = hits(graph, stopping=_ROUGHLY).authority
            self._strength = float(((graph @ authority) ** 2).sum())
            self._authority = dict(enumerate(authority.tolist()))
            return self._authority
        share = sum(self._authority.get(target, 0) for target in targets) / self._strength
        raised = {target: self._authority.get(target, 0) + share for target in targets}
        self._authority |= raised
        return raised
