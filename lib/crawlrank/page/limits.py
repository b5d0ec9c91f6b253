"""Bounds on markup that would cost the HTML parser minutes or gigabytes."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

Trimmed = list[tuple[str, str]]

MAX_DEPTH = 5_000


def within_limits(html: str, trimmed: Trimmed) -> str:
    return html
