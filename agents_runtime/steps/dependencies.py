"""Puts in order a list of items that name what they need. A model wrote it, so it may have gaps and circles."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    after: list[set[int]]  # for each item, all those that must finish first, directly or not
    circles: list[tuple[str, str]]  # the needs that were dropped

    @property
    def order(self) -> list[int]:
        """An item has fewer before it than any that needs it."""
        return sorted(range(len(self.after)), key=lambda index: len(self.after[index]))


def schedule(names: Sequence[str], needs: Sequence[Sequence[str]]) -> Schedule:
    """Items of one name go in turn. A name that no item has is no need. Of a circle, the last need given is dropped."""
    after = [{other for other in range(index) if names[other] == name} for index, name in enumerate(names)]
    last_named = {name: index for index, name in enumerate(names)}
    circles = []
    for index, wanted in enumerate(needs):
        for name in dict.fromkeys(wanted):
            other = last_named.get(name)
            if other is None or name == names[index] or other in after[index]:
                continue
            if index in after[other]:
                circles.append((names[index], name))
                continue
            for follower, earlier in enumerate(after):
                if follower == index or index in earlier:
                    earlier |= {other, *after[other]}
    return Schedule(after, circles)
