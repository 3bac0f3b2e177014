"""Column charts that a template draws with CSS."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Series:
    label: str
    tone: str  # a class that gives its colour


@dataclass(frozen=True)
class Piece:
    series: Series
    count: int
    percent: str  # of the chart's height


@dataclass(frozen=True)
class Chart:
    series: Sequence[Series]
    columns: list[tuple[date, list[Piece]]]
    top: int

    @property
    def ticks(self) -> tuple[int, int, int]:
        return self.top, self.top // 2, 0

    @property
    def marked_days(self) -> list[date]:
        return [self.columns[at][0] for at in (0, len(self.columns) // 2, -1)]


def stacked(series: Sequence[Series], counts: Mapping[date, Sequence[int]]) -> Chart:
    """Each day has a count for each series."""
    top = _round_top(max(map(sum, counts.values())))
    columns = [
        (day, [Piece(each, count, f"{100 * count / top:.1f}") for each, count in zip(series, row, strict=True)])
        for day, row in counts.items()
    ]
    return Chart(series, columns, top)


def _round_top(highest: int) -> int:
    """A round number whose half is whole."""
    tops: Iterator[int] = (step * 10**power for power in itertools.count() for step in (2, 4, 6, 8, 10))
    return next(top for top in tops if top >= highest)
