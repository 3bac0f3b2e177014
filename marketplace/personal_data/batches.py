from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Model, QuerySet

ROWS = 100

M = TypeVar("M", bound=Model)


def in_batches(rows: QuerySet[M]) -> Iterator[list[M]]:
    """Unlike `iterator`, it keeps no cursor open, so the connection can go back to the pool between batches."""
    rest = rows = rows.order_by("pk")
    while batch := list(rest[:ROWS]):
        yield batch
        rest = rows.filter(pk__gt=batch[-1].pk)
