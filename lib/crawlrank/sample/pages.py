"""The sample's pages as HTML.

Their text is in `sites/*.toml`, one block a line. `## ` starts a heading and `- ` a list item;
`[words](url)` is a link.
"""

import re
import tomllib
from datetime import date
from html import escape
from importlib.resources import files
from itertools import groupby
from typing import NotRequired, TypedDict
from urllib.parse import urljoin

_LINK = re.compile(r"\[([^]]+)\]\(([^)]+)\)")
_FOOTERS = {
    "en": "This site is made up. It is part of the sample crawl of crawlrank.",
    "de": "Diese Website ist erfunden. Sie gehört zu den Beispieldaten von crawlrank.",
    "ru": "Этот сайт вымышлен. Он входит в учебный архив crawlrank.",
}
_TEMPLATE = """<!doctype html>
<html lang="{lang}">
<head><meta charset="utf-8"><title>{title}</title>{metadata}</head>
<body>
<header><a href="/">{site}</a><nav>{menu}</nav></header>
<main>
<h1>{title}</h1>
{text}
</main>
<footer>{footer}</footer>
</body>
</html>
"""


class _Page(TypedDict):
    path: str
    title: str
    text: str
    date: NotRequired[date]
    description: NotRequired[str]
    copy_of: NotRequired[str]


class _Site(TypedDict):
    host: str
    name: str
    lang: str
    page: list[_Page]


def sample_pages() -> dict[str, str]:
    """Give each page's HTML by its URL."""
    sources = sorted(files("crawlrank.sample").joinpath("sites").iterdir(), key=lambda source: source.name)
    sites: list[_Site] = [site for source in sources for site in tomllib.loads(source.read_text("utf-8"))["site"]]
    pages = {_url(site, page): page for site in sites for page in site["page"]}
    for page in pages.values():
        if "copy_of" in page:
            _fill_copy(page, pages[page["copy_of"]], page["copy_of"])
    return {_url(site, page): _html(site, page) for site in sites for page in site["page"]}


def _url(site: _Site, page: _Page) -> str:
    return f"https://{site['host']}{page['path']}"


def _fill_copy(copy: _Page, original: _Page, url: str) -> None:
    text = _LINK.sub(lambda link: f"[{link[1]}]({urljoin(url, link[2])})", original["text"])
    copy["title"], copy["text"] = original["title"], text + copy.get("text", "")


def _html(site: _Site, page: _Page) -> str:
    metadata = {"description": page.get("description"), "date": page.get("date")}
    return _TEMPLATE.format(
        lang=site["lang"],
        title=escape(page["title"]),
        metadata="".join(
            f'<meta name="{name}" content="{escape(str(value))}">' for name, value in metadata.items() if value
        ),
        site=escape(site["name"]),
        menu=" ".join(f'<a href="{other["path"]}">{escape(other["title"])}</a>' for other in site["page"][1:4]),
        text=_blocks(page["text"]),
        footer=_FOOTERS[site["lang"]],
    )


def _blocks(text: str) -> str:
    lines = _LINK.sub(r'<a href="\2">\1</a>', escape(text)).splitlines()
    blocks = []
    for is_list, run in groupby(lines, key=lambda line: line.startswith("- ")):
        if is_list:
            blocks.append(f"<ul>{''.join(f'<li>{line[2:]}</li>' for line in run)}</ul>")
        else:
            blocks += [f"<h2>{line[3:]}</h2>" if line.startswith("## ") else f"<p>{line}</p>" for line in run]
    return "\n".join(blocks)
