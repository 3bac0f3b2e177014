"""Where a template puts the marks of an SVG chart. Places are percentages, so the text keeps its size at any width."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from marketplace.scores.boards import Entry

LOGARITHMIC_FROM = 20  # times, between the cheapest and the dearest
MAX_LABEL_CHARS = 24
# The room that a label takes where labels are shown, as shares of the plot.
_CHAR_WIDTH, _MARKER_WIDTH, _LINE_HEIGHT = 0.012, 0.025, 0.06


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"


@dataclass(frozen=True)
class Scale:
    """Of costs."""

    ticks: list[int]
    is_logarithmic: bool

    @classmethod
    def covering(cls, micros: Sequence[int]) -> "Scale":
        least, most = min(micros), max(micros)
        if least and most >= LOGARITHMIC_FROM * least:
            first, last = len(str(least)) - 1, len(str(most - 1))
            stride = math.ceil((last - first) / 3)  # at most four ticks, which is what a phone has room for
            return cls([10**power for power in range(first, last + stride, stride)], is_logarithmic=True)
        halves: Iterator[int] = (step * 10**power for power in itertools.count() for step in (1, 2, 3, 5))
        half = next(each for each in halves if 2 * each >= most)
        return cls([0, half, 2 * half], is_logarithmic=False)

    def share(self, micros: int) -> float:
        first, last = self.ticks[0], self.ticks[-1]
        return math.log(micros / first) / math.log(last / first) if self.is_logarithmic else micros / last


@dataclass(frozen=True)
class Dot:
    entry: Entry
    x: float
    y: float  # from the top
    label: str = ""  # empty where it would cover something
    is_labelled_on_the_left: bool = False

    @property
    def whisker(self) -> tuple[float, float]:
        low, high = self.entry.interval
        return 1 - high, 1 - low


@dataclass(frozen=True)
class Scatter:
    scale: Scale
    dots: list[Dot]  # the best last, so that it is drawn on top

    @property
    def levels(self) -> list[tuple[float, float]]:
        return [(quarter / 4, 1 - quarter / 4) for quarter in range(5)]

    @property
    def ticks(self) -> list[tuple[int, float]]:
        return [(micros, self.scale.share(micros)) for micros in self.scale.ticks]

    @property
    def frontier(self) -> list[tuple[Dot, Dot]]:
        """Each step of it, from the cheaper team to the better."""
        return list(itertools.pairwise(dot for dot in self.dots if dot.entry.is_on_frontier))


def scatter(entries: Sequence[Entry]) -> Scatter:
    """Success against the cost of a case, which unlike that of a success every team has. The best must be first."""
    scale = Scale.covering([each.cost_per_case_micros for each in entries])
    dots = [Dot(each, scale.share(each.cost_per_case_micros), 1 - each.pass_rate) for each in entries]
    taken = [(dot.x - _MARKER_WIDTH / 2, dot.x + _MARKER_WIDTH / 2, dot.y) for dot in dots]
    for at, dot in enumerate(dots):
        title = dot.entry.score.version.listing.title
        label = title if len(title) <= MAX_LABEL_CHARS else f"{title[: MAX_LABEL_CHARS - 1]}…"
        reach = _MARKER_WIDTH + len(label) * _CHAR_WIDTH
        for left, right in ((dot.x + _MARKER_WIDTH, dot.x + reach), (dot.x - reach, dot.x - _MARKER_WIDTH)):
            covers = any(abs(y - dot.y) < _LINE_HEIGHT and left < end and start < right for start, end, y in taken)
            if left >= 0 and right <= 1 and not covers:
                dots[at] = Dot(dot.entry, dot.x, dot.y, label, is_labelled_on_the_left=left < dot.x)
                taken.append((left, right, dot.y))
                break
    return Scatter(scale, dots[::-1])
