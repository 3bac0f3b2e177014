"""Whose words a reader's search may draw on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q


@dataclass(frozen=True)
class Scope:
    """The store's public listings, and these others. The index knows which are public, which spares it a join."""

    insider_of: Callable[[], Iterable[int]] = tuple  # asked late, while the query is being embedded

    @cached_property
    def rows(self) -> Q:
        """Of `Document` or `Posting`."""
        return Q(is_public=True) | Q(listing__in=list(self.insider_of()))
