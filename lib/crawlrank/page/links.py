"""The links of a page, one for each distinct target."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field

from crawlrank.page.limits import Trimmed
from crawlrank.page.mentions import MAX_ANCHOR_LENGTH, Mention
from crawlrank.page.urls import MAX_URL_LENGTH, Address

MAX_LINKS = 50_000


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
            if anchor and anchor != known and f" | {anchor} | " not in f" | {known} | ":
                joined = f"{known} | {anchor}" if known else anchor
                links.anchor[row] = joined if len(joined) <= MAX_ANCHOR_LENGTH else known
        elif target.page_id != own_id:
            if len(row_of) == MAX_LINKS:
                trimmed.append(("too_many_links", f"Only the first {MAX_LINKS:,} link targets were kept."))
                break
            row_of[target.page_id] = len(row_of)
            links.href.append(href)
            links.targets.append(target)
            links.anchor.append(anchor)
            links.nofollow.append(nofollow)
            links.navigation.append(element in navigation)
    if too_long:
        trimmed.append(("link_too_long", f"Links of over {MAX_URL_LENGTH:,} characters were left out: {too_long:,}."))
    return links
