"""Other words for the same job, in English and Chinese. They need no model."""

import functools
from collections import defaultdict
from pathlib import Path

from marketplace.search import terms


def of(stem: str) -> frozenset[str]:
    return _by_stem().get(stem, frozenset())


@functools.cache
def _by_stem() -> dict[str, frozenset[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    groups = [line.split() for line in lines if not line.startswith("#")]
    stems = terms.stems({word for group in groups for word in group})
    others: dict[str, frozenset[str]] = defaultdict(frozenset)
    for group in groups:
        for word in group:
            others[stems[word]] |= {stems[other] for other in group} - {stems[word]}
    return dict(others)
