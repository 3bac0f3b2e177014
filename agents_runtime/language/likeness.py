import re

ALIKE_SHARE = 0.85


def are_alike(one: str, other: str) -> bool:
    """By their words alone: line numbers, timings and test values differ between two sightings of one thing."""
    first, second = (set(re.findall(r"[^\W\d_]+", text)) for text in (one, other))
    return len(first & second) >= ALIKE_SHARE * len(first | second)
