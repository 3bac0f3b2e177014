from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import Count, QuerySet

from agents_runtime.memory.keeper import browse
from agents_runtime.memory.shelf import Stored
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.memories.models import Memory
from marketplace.memories.shelf import PostgresShelf


def teams_that_remember(owner: User, now: datetime) -> QuerySet[Listing]:
    """Each has `remembered`, a count of this owner's memories alone."""
    listings = Listing.objects.filter(memories__owner=owner, memories__fades_at__gt=now)
    return listings.annotate(remembered=Count("memories")).order_by("title", "pk")


def memories_of(owner: User, listing: Listing, search: str, now: datetime) -> list[Stored]:
    return browse(PostgresShelf(owner.pk, listing.pk), search, now)


def runs_behind(owner: User, ids: Collection[int]) -> dict[int, UUID | None]:
    return dict(Memory.objects.filter(owner=owner, pk__in=ids).values_list("pk", "run_id"))
