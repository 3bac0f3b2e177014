"""Filters that build, count and write out lists of records."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agents_runtime.language.bounds import RenderError, metered

MAX_LIST_ITEMS = 10_000

Record = Mapping[str, Any]


def limited(items: Iterable[Any]) -> list[Any]:
    kept = list(itertools.islice(metered(items), MAX_LIST_ITEMS + 1))
    if len(kept) > MAX_LIST_ITEMS:
        raise RenderError(f"makes a list of more than {MAX_LIST_ITEMS:,} items")
    return kept


def as_list(value: Any) -> Sequence[Any]:
    """A skipped step gives no items, and a lone value one."""
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def named(values: Any, field: str) -> list[Record]:
    return limited({field: value} for value in as_list(values))


def product(records: Any, others: Any) -> list[Record]:
    """Each record joined with each of the others."""
    return limited({**one, **other} for one in metered(as_list(records)) for other in as_list(others))


def flatten(lists: Iterable[Any]) -> list[Any]:
    return limited(item for each in metered(lists) for item in as_list(each))


def count_by(records: Iterable[Record], field: str) -> list[Record]:
    """The commonest first."""
    counts = Counter(record[field] for record in metered(records))
    return [{field: value, "count": count} for value, count in counts.most_common()]
