"""The time and memory that one query may take, and the way to stop one that nobody waits for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from crawlrank._native import Budget
from crawlrank.settings.search import SearchSettings


class SharedBudget:
    """One budget for all the rounds of a search. Its time runs from the first of them, and not while it is queued."""

    def __init__(self) -> None:
        self._budget: Budget | None = None
        self._cancelled = False

    def cancel(self) -> None:
        """Make the search raise a `CrawlrankError` within milliseconds. Any thread may call this."""
        self._cancelled = True
        if self._budget:
            self._budget.cancel()

    def started(self, settings: SearchSettings) -> Budget:
        self._budget = self._budget or _new(settings)
        if self._cancelled:
            self._budget.cancel()
        return self._budget


_shared = ContextVar[SharedBudget | None]("budget", default=None)


@contextmanager
def limited() -> Iterator[SharedBudget]:
    """Let all that is asked of nodes in this context share a budget. Otherwise each answer has one of its own."""
    budget = _shared.get() or SharedBudget()
    token = _shared.set(budget)
    try:
        yield budget
    finally:
        _shared.reset(token)


def current_budget(settings: SearchSettings) -> Budget:
    shared = _shared.get()
    return shared.started(settings) if shared else _new(settings)


def _new(settings: SearchSettings) -> Budget:
    return Budget(settings.max_query_seconds, round(settings.max_query_mb * 1e6))
