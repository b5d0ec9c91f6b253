"""The h1 that names a page, as opposed to its site."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlrank.page.render import MAX_HEADING_LENGTH, Text, without_marks
from crawlrank.page.roles import Role, role_of
from crawlrank.page.tidy import tidy
from crawlrank.page.tree import Tree, ancestors

_MAX_CANDIDATES = 3
_HOME = re.compile(r"(?:https?:)?(?://[^/]*+)?[./]*+(?:(?:index|default|home)\.\w+)?")


class Heading(NamedTuple):
    node: LexborNode
    line: str


def own_heading(tree: Tree, title: str) -> Heading | None:
    """Prefer an h1 outside the site's header, then one that the title repeats."""
    headings = []
    title = title.lower()
    for node in [node for node in tree.headings if node.tag == "h1"][:_MAX_CANDIDATES]:
        line = tidy(without_marks(node.text_lexbor()[: 10 * MAX_HEADING_LENGTH]))
        # Titles mostly run "Page - Site".
        names_site = title.endswith(f" {line.lower()}") and _is_in_margin(node)
        if 0 < len(line) <= MAX_HEADING_LENGTH and not names_site and not _is_logo(node):
            headings.append(Heading(node, line))
    if len(headings) > 1:
        headings.sort(key=lambda heading: (_is_in_margin(heading.node), heading.line.lower() not in title))
    return headings[0] if headings else None


def with_heading(text: Text, heading: Heading | None) -> Text:
    """Put the heading first, if the text has no h1: it often stands just outside the main part."""
    if heading is None or 1 in text.heading_levels:
        return text
    return Text([heading.line, *text.lines], [0, *(line + 1 for line in text.heading_lines)], [1, *text.heading_levels])


def _is_logo(heading: LexborNode) -> bool:
    around = ancestors(heading, 3)
    if any(outer.tag in ("nav", "footer", "aside", "dialog", "noscript") for outer in around):
        return True
    links = (node for node in (*heading.traverse(), *around) if node.tag == "a")
    return any(_HOME.fullmatch(link.attributes.get("href") or "#") for link in links)


def _is_in_margin(heading: LexborNode) -> bool:
    roles = set(map(role_of, ancestors(heading)))
    return not roles.isdisjoint((Role.MARGIN, Role.FURNITURE)) and roles.isdisjoint((Role.MAIN, Role.CONTENT))
