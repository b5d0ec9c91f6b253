"""The shapes of the report's charts. Places are percentages of the plot, so that text keeps its size at any width."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crawlrank.report.figures import Crawl, IdfBand

_TIME_LABELS = 4
_TIME_FORMATS = {
    "second": "%H:%M:%S",
    "minute": "%H:%M",
    "hour": "%d %b %H:%M",
    "day": "%d %b %Y",
    "month": "%b %Y",
    "year": "%Y",
}
_BOW_TIE_AREA = 24_000
_THINNEST = 3


class Tick(NamedTuple):
    at: float
    label: str


class Column(NamedTuple):
    """One period of the timeline. `captures` and `pages` are heights."""

    left: float
    width: float
    captures: float
    pages: float
    label: str


@dataclass(frozen=True)
class Axis:
    """Runs from 0 to `top`, or by powers of ten from 1."""

    top: float
    marks: Sequence[int]
    logarithmic: bool

    @classmethod
    def linear(cls, most: float) -> "Axis":
        step = next(size * 10**power for power in range(19) for size in (1, 2, 5) if most <= 5 * size * 10**power)
        top = max(math.ceil(most / step), 1) * step
        return cls(top, range(0, top + 1, step), False)

    @classmethod
    def log(cls, most: float) -> "Axis":
        top = max(1.3 * most, 10)
        return cls(top, [10**power for power in range(int(math.log10(top)) + 1)], True)

    def at(self, value: float) -> float:
        return round(100 * (math.log(value, self.top) if self.logarithmic else value / self.top), 2)

    @property
    def ticks(self) -> list[Tick]:
        return [Tick(self.at(mark), _short(mark)) for mark in self.marks]


@dataclass(frozen=True)
class Plot:
    """Lines are SVG paths, by their class in the style sheet."""

    across: Sequence[Tick]
    up: Sequence[Tick]
    lines: Mapping[str, str]
    columns: Sequence[Column] = ()


def timeline(crawl: Crawl) -> Plot:
    periods, written = crawl.timeline, _TIME_FORMATS[crawl.period.split()[1].rstrip("s")]
    up, room = Axis.linear(max(4, *(each.captures for each in periods))), 100 / max(len(periods), 12)
    margin = (100 - room * len(periods)) / 2
    columns = [
        Column(
            round(margin + room * (number + 0.1), 2),
            round(room * 0.8, 2),
            period.captures and max(up.at(period.captures), 1),
            period.pages and max(up.at(period.pages), 1),
            period.start.strftime(written),
        )
        for number, period in enumerate(periods)
    ]
    step = math.ceil(max(len(columns), 12) / _TIME_LABELS)
    labelled = columns[min(step, len(columns)) // 2 :: step]
    return Plot([Tick(each.left + each.width / 2, each.label) for each in labelled], up.ticks, {}, columns)


def log_curves(**curves: Sequence[tuple[int, int]]) -> Plot:
    across, up = (Axis.log(max(point[axis] for curve in curves.values() for point in curve)) for axis in (0, 1))
    return Plot(across.ticks, up.ticks, {name: _path(curve, across, up) for name, curve in curves.items() if curve})


def idf_plot(bands: Sequence[IdfBand]) -> Plot:
    axis = Axis.linear(max(max(band.exact, band.high) for band in bands))
    outline = [(band.exact, band.low) for band in bands] + [(band.exact, band.high) for band in reversed(bands)]
    lines = {
        "band": outline,
        "ideal": [(0, 0), (axis.top, axis.top)],
        "first": [(band.exact, band.median) for band in bands],
    }
    return Plot(axis.ticks, axis.ticks, {name: _path(points, axis, axis) for name, points in lines.items()})


def bow_tie_sizes(counts: Mapping[str, int]) -> dict[str, float]:
    """Give each part the radius of a circle whose area is its share. A part that is not empty stays visible."""
    total = sum(counts.values())
    return {
        part: round(max(math.sqrt(_BOW_TIE_AREA * count / total / math.pi), _THINNEST), 1) if count else 0
        for part, count in counts.items()
    }


def _path(points: Sequence[tuple[float, float]], across: Axis, up: Axis) -> str:
    """Name the first point twice, so that a curve of one point shows as a dot."""
    return "M" + " ".join(f"{across.at(x):g},{100 - up.at(y):.4g}" for x, y in (points[0], *points))


def _short(number: int) -> str:
    size, letter = next((each for each in ((10**9, "G"), (10**6, "M"), (10**3, "k")) if number >= each[0]), (1, ""))
    return f"{number / size:g}{letter}"
