"""One body in, one page out."""

import re
from dataclasses import dataclass
from datetime import datetime

from w3lib.encoding import html_to_unicode

from crawlrank.page.content import ContentKind
from crawlrank.page.language import language_of
from crawlrank.page.limits import Trimmed, bounded_markup, bounded_text
from crawlrank.page.links import Links, gather_links
from crawlrank.page.main_text import main_text
from crawlrank.page.mentions import take_mentions
from crawlrank.page.metadata import Metadata, read_metadata, robots_directives
from crawlrank.page.render import mark_lines, plain_text
from crawlrank.page.strip import strip_code
from crawlrank.page.tidy import shorten
from crawlrank.page.tree import Tree, parse_tree
from crawlrank.page.urls import address, resolve

MAX_TITLE_LENGTH = 1_000
MAX_FIELD_LENGTH = 10_000

_FRAMESET = re.compile(rb"</?(?:frameset|noframes)\b[^<>]*>", re.IGNORECASE)
_FRAME = re.compile(rb"<frame(\s[^<>]*)>", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Page:
    """`text` has one block a line, and `heading_lines` counts those lines from 0.

    `trimmed` has a kind and a sentence for each limit it hit.
    """

    title: str
    text: str
    heading_lines: list[int]
    heading_levels: list[int]
    keywords: str
    description: str
    lang: str | None
    published_at: datetime | None
    modified_at: datetime | None
    noindex: bool
    base: str | None
    links: Links
    trimmed: Trimmed


def parse_page(
    url: str,
    body: bytes,
    content_type: str | None,
    kind: ContentKind,
    *,
    robots_header: str | None = None,
    language_header: str | None = None,
) -> Page:
    """Read a page from any bytes. The two headers are X-Robots-Tag and Content-Language."""
    own = address(url)
    _, source = html_to_unicode(content_type, body, url=own.url if own else None)
    trimmed: Trimmed = []
    source = bounded_text(source, trimmed)
    metadata, links = Metadata(), Links()
    if kind == "text":
        content = plain_text(source)
    else:
        tree = _tree_of(bounded_markup(source.encode(errors="ignore"), trimmed), trimmed)
        metadata = read_metadata(tree)
        strip_code(tree)
        mark_lines(tree)
        mentions = take_mentions(tree)
        content, navigation = main_text(tree, mentions, metadata.title)
        if own:
            base = (metadata.base and resolve(own.url, metadata.base)) or own
            if metadata.refresh_href:
                mentions.outward.append((0, metadata.refresh_href, "", False))
            links = gather_links(mentions.outward, base, own.page_id, navigation, trimmed)
    robots = robots_directives(metadata.robots, robots_header)
    if "nofollow" in robots:
        links.nofollow[:] = [True] * len(links)
    text = "\n".join(content.lines)
    return Page(
        title=_bounded("title", metadata.title, MAX_TITLE_LENGTH, trimmed),
        text=text,
        heading_lines=content.heading_lines,
        heading_levels=content.heading_levels,
        keywords=_bounded("keywords", metadata.keywords, MAX_FIELD_LENGTH, trimmed),
        description=_bounded("description", metadata.description, MAX_FIELD_LENGTH, trimmed),
        lang=language_of(text, *metadata.languages, language_header),
        published_at=metadata.published_at,
        modified_at=metadata.modified_at,
        noindex="noindex" in robots,
        base=metadata.base,
        links=links,
        trimmed=trimmed,
    )


def _bounded(field: str, line: str, limit: int, trimmed: Trimmed) -> str:
    if len(line) > limit:
        trimmed.append(("field_too_long", f"Only the first {limit:,} characters of the {field} were kept."))
    return shorten(line, limit)


def _tree_of(html: bytes, trimmed: Trimmed) -> Tree:
    # Links that touch are separate words, which only a style sheet sets apart.
    tree = parse_tree(html.replace(b"</a><a ", b"</a> <a "))
    if tree.body.tag == "body":
        return tree
    # A frameset has no body, and the parser takes its <noframes> part for raw text. Read it as old browsers did.
    html = _FRAME.sub(rb"<iframe\1></iframe>", _FRAMESET.sub(b"", html))
    return parse_tree(bounded_markup(html, trimmed))
