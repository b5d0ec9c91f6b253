"""What a page says about itself: title, meta tags, dates and directions to robots."""

import re
from dataclasses import dataclass
from datetime import datetime

from selectolax.lexbor import LexborNode

from crawlrank.page.dates import parse_date
from crawlrank.page.tidy import tidy
from crawlrank.page.tree import Tree, ancestors

_DESCRIPTION = ("description", "og:description", "twitter:description", "dc.description")
_KEYWORDS = ("keywords", "news_keywords", "dc.subject")
_PUBLISHED = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date", "dcterms.issued"),
    *("dc.date.issued", "dcterms.created", "dc.date.created", "dc.date", "dcterms.date", "pubdate", "date"),
)
_MODIFIED = (
    *("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified", "dc.date.modified"),
    "last-modified",
)
_LINKED_DATE = re.compile(r'"(datePublished|dateModified)"\s*:\s*"([^"]{8,40})"')
_REFRESH = re.compile(r"""\s*[\d.]++\s*+[;,]?\s*+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))""", re.I | re.S)
_VALUED_DIRECTIVES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


@dataclass(frozen=True, slots=True)
class Metadata:
    title: str = ""
    keywords: str = ""
    description: str = ""
    languages: tuple[str | None, ...] = ()
    published_at: datetime | None = None
    modified_at: datetime | None = None
    robots: str = ""
    base: str | None = None
    refresh_href: str = ""


def read_metadata(tree: Tree) -> Metadata:
    stated: dict[str, str] = {}
    robots = []
    for node in tree.metadata:
        name, value = _statement(node)
        if name == "robots":
            robots.append(value)
        elif value.strip():
            stated.setdefault(name, value)
    for script in tree.scripts:
        if script.attrs.get("type") == "application/ld+json":
            for name, value in _LINKED_DATE.findall(script.text_lexbor()):
                stated.setdefault(name.lower(), value)
    root = tree.root.attributes
    refresh = _REFRESH.match(stated.get("refresh", ""))
    return Metadata(
        title=_first(stated, ("<title>", "og:title", "dc.title")),
        keywords=_first(stated, _KEYWORDS),
        description=_first(stated, _DESCRIPTION),
        languages=(root.get("lang"), root.get("xml:lang"), stated.get("content-language"), stated.get("dc.language")),
        published_at=_first_date(stated, _PUBLISHED),
        modified_at=_first_date(stated, _MODIFIED),
        robots=",".join(robots),
        base=stated.get("<base>"),
        refresh_href=(refresh[1] or refresh[2] or refresh[3] or "").strip() if refresh else "",
    )


def robots_directives(meta: str, header: str | None) -> set[str]:
    """Gather the directives of meta tags and of X-Robots-Tag, less those that follow the name of one crawler."""
    directives = set(" ".join(part for part in re.split("[,;]", meta.lower()) if ":" not in part).split())
    for line in (header or "").lower().splitlines():
        for part in line.split(","):
            name, colon, _ = part.partition(":")
            if not colon:
                directives.update(part.split())
            elif name.strip() not in _VALUED_DIRECTIVES and name.split(maxsplit=1)[1:] == []:
                break
    return directives | {"noindex", "nofollow"} if "none" in directives else directives


def _statement(node: LexborNode) -> tuple[str, str]:
    tag, attributes = node.tag, node.attributes
    if tag == "meta":
        name = attributes.get("name") or attributes.get("property") or attributes.get("http-equiv")
        return (name or attributes.get("itemprop") or "").strip().lower(), attributes.get("content") or ""
    if tag == "base":
        return "<base>", attributes.get("href") or ""
    if tag == "time":
        return _time_name(attributes), attributes.get("datetime") or ""
    return "<title>", "" if any(outer.tag == "svg" for outer in ancestors(node)) else node.text_lexbor()


def _time_name(attributes: dict[str, str | None]) -> str:
    classes = (attributes.get("class") or "").split()
    if "pubdate" in attributes or "published" in classes or "dt-published" in classes:
        return "pubdate"
    return (attributes.get("itemprop") or "").lower()


def _first(stated: dict[str, str], names: tuple[str, ...]) -> str:
    return next((tidy(stated[name]) for name in names if name in stated), "")


def _first_date(stated: dict[str, str], names: tuple[str, ...]) -> datetime | None:
    return next(filter(None, (parse_date(stated[name]) for name in names if name in stated)), None)
