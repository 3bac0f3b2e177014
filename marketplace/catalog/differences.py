"""Two texts compared line by line, within a fixed amount of work."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import Match, SequenceMatcher
from itertools import islice
from typing import Literal

from agents_runtime.core.text import printable

MAX_COMPARISONS = 1_000_000
MAX_LINES = 10_000
CONTEXT_LINES = 3


@dataclass(frozen=True)
class Line:
    kind: Literal["same", "added", "removed", "gap"]
    text: str
    old: int | None = None
    new: int | None = None


@dataclass(frozen=True)
class Difference:
    lines: list[Line]
    is_cut: bool = False

    @property
    def added(self) -> int:
        return sum(line.kind == "added" for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.kind == "removed" for line in self.lines)


def between(before: str, after: str) -> Difference:
    lines = list(islice(compared(_lines(before), _lines(after)), MAX_LINES + 1))
    return Difference(lines[:MAX_LINES], is_cut=len(lines) > MAX_LINES)


class _Matcher(SequenceMatcher[str]):
    """difflib is cubic at worst. Once the work is spent, what is left reads as removed and added: long, but true."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        counts = Counter(new)
        self._costs = [1 + counts[line] for line in old]
        self._left = MAX_COMPARISONS

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        self._left -= sum(self._costs[alo:ahi])
        return super().find_longest_match(alo, ahi, blo, bhi) if self._left >= 0 else Match(alo, blo, 0)


def _lines(text: str) -> list[str]:
    return printable(text).removesuffix("\n").split("\n") if text else []


def compared(old: list[str], new: list[str]) -> Iterator[Line]:
    for index, hunk in enumerate(_Matcher(old, new).get_grouped_opcodes(CONTEXT_LINES)):
        if index:
            yield Line("gap", "⋯")
        for change, old_from, old_to, new_from, new_to in hunk:
            olds, news = range(old_from, old_to), range(new_from, new_to)
            if change == "equal":
                yield from (Line("same", new[n], o + 1, n + 1) for o, n in zip(olds, news, strict=True))
            else:
                yield from (Line("removed", old[o], old=o + 1) for o in olds)
                yield from (Line("added", new[n], new=n + 1) for n in news)
