"""The errand of a crawl: store new pages, and follow their links where a guide says."""

from collections.abc import Callable, Mapping, Sequence

from crawlrank.crawler.frontier import Entry, Frontier
from crawlrank.crawler.kernel import Verdict
from crawlrank.crawler.log import stored_pages
from crawlrank.crawler.outcomes import SETTLED, Outcome
from crawlrank.crawler.response import Response, page_of
from crawlrank.crawler.store import History
from crawlrank.crawler.visit import Guide, Link, Visit
from crawlrank.page.parse import Page
from crawlrank.page.urls import Address, address

MAX_LINKS_PER_PAGE = 2_000


class Collect:
    explores = True

    def __init__(self, seeds: Sequence[Address], guide: Guide, max_page_bytes: int) -> None:
        self.frontier = Frontier()
        self.done = 0
        self._guide, self._max_page_bytes = guide, max_page_bytes
        for seed in seeds:
            self.frontier.add(seed)

    def conditions(self, entry: Entry) -> Mapping[str, str]:
        return {}

    def judge(self, entry: Entry, response: Response) -> Verdict | None:
        page = page_of(response.record, self._max_page_bytes) if response.status == 200 else None
        return Verdict(Outcome.PAGE, self._take_in(entry, page)) if page else None

    def resume(self, history: History, report: Callable[[int, int], None]) -> None:
        """Go through the earlier runs again, with the stored pages in place of the network.

        So no frontier is saved and no strategy has to save itself, and the crawl goes on as if it had never stopped.
        """
        unread = stored_pages(history.lines)
        total = len(unread)
        for line in history.lines:
            own = address(line.url)
            if own is None or line.outcome not in (*SETTLED, Outcome.REDIRECT, Outcome.CHANGED):
                continue
            entry = self.frontier.add(own, line.parent, line.depth)
            if entry and self.frontier.is_waiting(entry):
                self.frontier.remove(entry)
                if line.outcome is Outcome.REDIRECT and (target := address(line.location or "")):
                    self.frontier.redirect(entry, target)
            if entry and line.holds_page and (latest := unread.pop(own.page_id, None)):
                if page := page_of(history.record(latest), self._max_page_bytes):
                    self._take_in(entry, page)
                report(total - len(unread), total)

    def _take_in(self, entry: Entry, page: Page) -> float:
        links: dict[int, Link] = {}
        found = page.links
        followed = [row for row, nofollow in enumerate(found.nofollow) if not nofollow]
        self.frontier.turned_away += max(len(followed) - MAX_LINKS_PER_PAGE, 0)
        for row in followed[:MAX_LINKS_PER_PAGE]:
            linked = found.targets[row].without_route()
            if (target := self.frontier.add(linked, entry.address.url, entry.depth + 1)) and target.id != entry.id:
                links.setdefault(target.id, Link(target.id, linked.url, found.anchor[row], found.navigation[row]))
        relevance, scores = self._guide.advise(Visit(entry.id, entry.address, entry.depth, page, [*links.values()]))
        self.frontier.rescore(scores)
        self.done += 1
        return relevance
