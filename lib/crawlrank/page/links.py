"""The links of a page, one for each distinct target."""

from collections.abc import Container
from dataclasses import dataclass, field

from crawlrank.page.limits import Trimmed
from crawlrank.page.mentions import MAX_ANCHOR_LENGTH, Mention
from crawlrank.page.urls import MAX_URL_LENGTH, Address, resolve

MAX_LINKS = 50_000
MAX_LINK_CHARACTERS = 10_000_000
"""Of all a page's targets together: a long <base> lengthens every one of them."""

_JOINER = " | "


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


def gather_links(
    mentions: list[Mention], base: Address, own_id: int, in_navigation: Container[int], trimmed: Trimmed
) -> Links:
    """Resolve the mentions and merge those of one target. It is nofollow or navigation only if all of them are."""
    links = Links()
    hrefs, targets, anchors, nofollow, navigation = (
        links.href,
        links.targets,
        links.anchor,
        links.nofollow,
        links.navigation,
    )
    row_of: dict[int, int] = {}
    too_long = characters = 0
    resolved = (resolve(base.url, mention[1]) for mention in mentions)
    for (element, href, anchor, unendorsed), target in zip(mentions, resolved, strict=True):
        if target is None:
            too_long += len(href) > MAX_URL_LENGTH and not href.lstrip().lower().startswith(("data:", "javascript:"))
        elif (page_id := target.page_id) in row_of:
            row = row_of[page_id]
            nofollow[row] &= unendorsed
            navigation[row] &= element in in_navigation
            if anchor != anchors[row]:
                anchors[row] = join_anchors(anchors[row], anchor)
        elif page_id != own_id:
            characters += len(target.url)
            if len(row_of) == MAX_LINKS or characters > MAX_LINK_CHARACTERS:
                trimmed.append(("too_many_links", f"Only the first {len(row_of):,} link targets were kept."))
                break
            row_of[page_id] = len(row_of)
            hrefs.append(href)
            targets.append(target)
            anchors.append(anchor)
            nofollow.append(unendorsed)
            navigation.append(element in in_navigation)
    if too_long:
        trimmed.append(("link_too_long", f"Links of over {MAX_URL_LENGTH:,} characters were left out: {too_long:,}."))
    return links


def join_anchors(known: str, anchor: str) -> str:
    if not known or not anchor:
        return known or anchor
    if len(known) + len(_JOINER) + len(anchor) > MAX_ANCHOR_LENGTH or anchor in known.split(_JOINER):
        return known
    return f"{known}{_JOINER}{anchor}"
