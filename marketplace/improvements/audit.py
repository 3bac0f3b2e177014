"""Checks that no improvement passed its cap."""

from collections.abc import Iterator

from marketplace.improvements import queries
from marketplace.improvements.models import Improvement


def faults() -> Iterator[str]:
    for improvement in Improvement.objects.defer("record_json").iterator():
        if (spent_micros := queries.spent_micros(improvement)) > improvement.cap_micros:
            yield f"{improvement} has spent {spent_micros} micros, and its cap is {improvement.cap_micros}."
