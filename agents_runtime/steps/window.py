"""How much of a long history a prompt holds, so that the cost of a run grows in line with its turns."""

from collections.abc import Iterator, Sequence

DEFAULT_HISTORY_TOKENS = 3_000


def first_kept(sizes: Sequence[int], budget: int, latest: int = 1) -> int:
    """The index of the oldest exchange that stays. The `latest` always do.

    Half the budget is freed at a time: until it is full again each prompt begins like the last, and can be cached.
    """
    first = held = 0
    for newest, size in enumerate(sizes):
        held += size
        if held > budget:
            while held > budget // 2 and first <= newest - latest:
                held -= sizes[first]
                first += 1
    return first


def shorter_and_shorter(sizes: Sequence[int], budget: int, latest: int = 1) -> Iterator[int]:
    """`first_kept`, and then ever later indexes, for a model that cannot hold the budget."""
    kept = len(sizes) - first_kept(sizes, budget, latest)
    yield len(sizes) - kept
    while kept := kept // 2:
        yield len(sizes) - kept
