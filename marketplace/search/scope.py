"""Whose words a reader's search may draw on."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q


@dataclass(frozen=True)
class Scope:
    """The store's public listings, and these others. The index knows which are public, which spares it a join."""

    insider_of: Sequence[int] = ()

    @property
    def rows(self) -> Q:
        """Of `Document` or `Posting`."""
        return Q(is_public=True) | Q(listing__in=self.insider_of)
