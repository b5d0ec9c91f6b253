"""Which pages a query matches, whatever the ranking model."""

from functools import reduce
from itertools import pairwise

import numpy as np

from crawlrank.arrays import Bools, Ints, find, run_starts
from crawlrank.index.layout import KIND_BITS, KIND_MASK, Field, Kind
from crawlrank.search.plan import Phrase, Plan
from crawlrank.search.postings import PAGE_SHIFT, Reader


def matching_pages(plan: Plan, reader: Reader, alive: Bools) -> Bools:
    """Of the pages that have passed the filters, tell which meet the conditions.

    Where a page must hold something, what it should hold only affects its score. Filters alone match all that passes
    them, but a query that only excludes matches nothing.
    """
    required = [condition.options for condition in plan.conditions if condition.occur == "must"]
    if not required:
        wanted = tuple(option for occur, options in plan.conditions if occur == "should" for option in options)
        if wanted or all(condition.negated for condition in plan.filters):
            required = [wanted]
    for options in sorted(required, key=lambda options: sum(len(option.groups) for option in options)):
        alive = alive & _holding_any(options, reader, alive)
    if excluded := tuple(option for occur, options in plan.conditions if occur == "not" for option in options):
        alive = alive & ~_holding_any(excluded, reader, alive)
    return alive


def _holding_any(options: tuple[Phrase, ...], reader: Reader, alive: Bools) -> Bools:
    held = np.zeros(len(alive), dtype=bool)
    for phrase in options:
        held[_holding(phrase, reader, alive & ~held if len(phrase.groups) > 1 else alive)] = True
    return held


def _holding(phrase: Phrase, reader: Reader, alive: Bools) -> Ints:
    if phrase.breaks:
        bounds = pairwise([0, *phrase.breaks, len(phrase.groups)])
        pieces = (Phrase(phrase.groups[start:end], phrase.in_title) for start, end in bounds)
        return reduce(np.intersect1d, (_holding(piece, reader, alive) for piece in pieces))
    lists = [reader.postings(group).pages for group in phrase.groups]
    if phrase.in_title:
        lists = [pages[reader.tf(group)[:, Field.TITLE] > 0] for group, pages in zip(phrase.groups, lists, strict=True)]
    if len(lists) == 1:
        return lists[0]
    pages = reduce(lambda few, many: few[find(few, many)[1]], sorted(lists, key=len))
    pages = pages[alive[pages]]
    starts = None
    # The rarest word goes first, and each further one is read only in the pages that are left.
    for offset in sorted(range(len(lists)), key=lambda offset: len(lists[offset])):
        if not len(pages):
            break
        found = reader.occurrences(phrase.groups[offset], pages)
        found = found[found & KIND_MASK == Kind.TITLE] if phrase.in_title else found
        implied = (found >> KIND_BITS) - offset
        starts = implied if starts is None else starts[find(starts, implied)[1]]
        owners = (starts + offset) >> (PAGE_SHIFT - KIND_BITS)
        pages = owners[run_starts(owners)]
    return pages
