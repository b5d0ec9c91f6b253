"""Pages of the docs crawl, whose main text follows from the markup of the tools that made them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from training.pages import LabelledPage, responses

_PAGES_OF_MANUAL = 22
_MAX_CHARACTERS = 150_000
_DOCBOOK = ("body", ".navheader, .navfooter, .docnav, #banner, #title")
_SPHINX = ("[itemprop=articleBody], div.body, #yui-main, #docs-body", "")
# The start of a URL: the element that holds the text, and those within it that are none.
_MARKUP = {
    "https://httpd.apache.org/": ("#page-content", "#quickview, .toplang"),
    "https://en.cppreference.com/": ("#content", ".t-navbar, #siteSub, #contentSub, .printfooter, .editsection"),
    "https://www.debian.org/doc/manuals/": _DOCBOOK,
    "https://debian-handbook.info/": _DOCBOOK,
    "https://d-i.debian.org/": _DOCBOOK,
    "https://www.postgresql.org/": _DOCBOOK,
    "https://git-scm.com/": ("body", "#footer"),
    "https://help.libreoffice.org/": ("#DisplayArea", "footer, #DEBUG"),
    "https://www.sqlite.org/": ("body", "body > .nosearch:first-child, .mainmenu, .searchmenu, .tagline"),
}
_LANGUAGE_FOLDER = re.compile(r"/((?:ja|ko|zh|ru|ar|fa|el|tr|vi)(?:[-_][a-zA-Z]{2})?)/")
_BLOCKS = "p, div, li, td, th, dt, dd, br, pre, h1, h2, h3, h4, h5, h6"


def manual_pages(archives: Sequence[Path]) -> Iterator[tuple[LabelledPage, str]]:
    """Give some pages of each manual and of its translations, each with the markup of its main text."""
    taken: Counter[tuple[str, str]] = Counter()
    for url, html in responses(archives):
        host, language = url.split("/")[2], _LANGUAGE_FOLDER.search(url)
        manual = host, language[1] if language else ""
        if len(html) > _MAX_CHARACTERS or taken[manual] >= _PAGES_OF_MANUAL // (4 if language else 1):
            continue
        holder, others = next((markup for start, markup in _MARKUP.items() if url.startswith(start)), _SPHINX)
        if main := LexborHTMLParser(html).css_first(holder):
            taken[manual] += 1
            for node in reversed(main.css(", ".join(filter(None, (others, "script, style, .headerlink"))))):
                node.decompose()
            markup = main.inner_html or ""
            yield LabelledPage("manuals", host, url, html, text_of(main)), markup


def text_of(element: LexborNode) -> str:
    for node in element.css(_BLOCKS):
        node.insert_before("\n")
        node.insert_after("\n")
    return element.text()
