"""The links of a page, one for each distinct target."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from crawlrank.page.limits import Trimmed
from crawlrank.page.tidy import shorten, tidy
from crawlrank.page.tree import BLOCK_TAGS, Tree
from crawlrank.page.urls import MAX_URL_LENGTH, Address

MAX_LINKS = 50_000
MAX_ANCHOR_LENGTH = 300

_UNENDORSED = frozenset({"nofollow", "sponsored", "ugc"})
_PERMALINK_SIGNS = frozenset({"¶", "#", "§", "🔗", "⚓", "∞", "\uf0c1"})

# The element's identity, its href without the fragment, its anchor text, and whether it is nofollow.
Mention = tuple[int, str, str, bool]


@dataclass(frozen=True, slots=True)
class Links:
    """Parallel lists, in order of first mention. `href` is as written, less its fragment."""

    href: list[str] = field(default_factory=list)
    targets: list[Address] = field(default_factory=list)
    anchor: list[str] = field(default_factory=list)
    nofollow: list[bool] = field(default_factory=list)
    navigation: list[bool] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.targets)


def take_mentions(tree: Tree) -> list[Mention]:
    """Read every link. Permalink signs and the stand-in text of frames leave the tree, as no part of its text."""
    mentions = []
    for node in tree.links:
        attributes = node.attributes
        href = attributes.get("href")
        if href is not None:
            anchor = _anchor_text(node) or attributes.get("alt") or attributes.get("aria-label") or ""
            if anchor in _PERMALINK_SIGNS and "#" in href:
                node.decompose()
            rel = attributes.get("rel")
            nofollow = rel is not None and not _UNENDORSED.isdisjoint(rel.lower().replace(",", " ").split())
            mentions.append((node.mem_id, href.partition("#")[0], tidy(anchor), nofollow))
        elif node.tag in ("frame", "iframe"):
            mentions.append(
                (
                    node.mem_id,
                    (attributes.get("src") or "").partition("#")[0],
                    tidy(attributes.get("title") or ""),
                    False,
                )
            )
            node.decompose()
    return mentions


def _anchor_text(link: LexborNode) -> str:
    return link.text_lexbor().strip() or " ".join(image.attributes.get("alt") or "" for image in link.css("img"))


def gather_links(
    mentions: Iterable[Mention],
    resolve: Callable[[str], Address | None],
    own_id: int,
    navigation: Container[int],
    trimmed: Trimmed,
) -> Links:
    links = Links()
    row_of: dict[int, int] = {}
    too_long = 0
    for element, href, anchor, nofollow in mentions:
        target = resolve(href)
        if target is None:
            too_long += len(href) > MAX_URL_LENGTH and not href.lstrip().lower().startswith(("data:", "javascript:"))
        elif (row := row_of.get(target.page_id)) is not None:
            links.nofollow[row] &= nofollow
            links.navigation[row] &= element in navigation
            known = links.anchor[row]
            if len(known) < MAX_ANCHOR_LENGTH and f" | {anchor} | " not in f" | {known} | " and anchor:
                links.anchor[row] = shorten(f"{known} | {anchor}" if known else anchor, MAX_ANCHOR_LENGTH)
        elif target.page_id != own_id:
            if len(row_of) == MAX_LINKS:
                trimmed.append(("too_many_links", f"Only the first {MAX_LINKS:,} link targets were kept."))
                break
            row_of[target.page_id] = len(row_of)
            links.href.append(href)
            links.targets.append(target)
            links.anchor.append(shorten(anchor, MAX_ANCHOR_LENGTH))
            links.nofollow.append(nofollow)
            links.navigation.append(element in navigation)
    if too_long:
        trimmed.append(("link_too_long", f"Links of over {MAX_URL_LENGTH:,} characters were left out: {too_long:,}."))
    return links
