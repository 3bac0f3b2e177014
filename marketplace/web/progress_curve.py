"""Where a template puts the marks of a search's curve. Places are percentages, so text keeps its size at any width."""

import itertools
from dataclasses import dataclass

from agents_runtime.evals.improving import report
from agents_runtime.evals.improving.record import Record


@dataclass(frozen=True)
class Point:
    generation: int
    passed: int
    x: str
    y: str  # from the top


@dataclass(frozen=True)
class Curve:
    total: int
    points: list[Point]
    ticks: list[tuple[int, str]]  # every generation that may come

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        return list(itertools.pairwise(self.points))


def of(record: Record) -> Curve | None:
    """None until the original has been measured."""
    total = len(record.split.tuning)
    ticks = [(generation, f"{generation / record.generations:.2%}") for generation in range(record.generations + 1)]
    points = [
        Point(generation, passed, x, f"{1 - passed / total:.2%}")
        for (generation, x), passed in zip(ticks, report.curve(record), strict=False)
    ]
    return Curve(total, points, ticks) if points else None
