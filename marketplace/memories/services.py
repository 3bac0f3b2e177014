from datetime import datetime

from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.memories.models import Memory
from marketplace.memories.shelf import PostgresShelf


def forget(*, owner: User, listing: Listing, memory_id: int | None) -> int:
    """Without an id, all of the install's memories. Returns how many were deleted."""
    shelf = PostgresShelf(owner.pk, listing.pk)
    with shelf.locked():
        return (shelf.rows if memory_id is None else shelf.rows.filter(pk=memory_id)).delete()[0]


def drop_faded(*, owner: User, now: datetime) -> None:
    """For teams that are no longer run. Any other drops its own."""
    Memory.objects.filter(owner=owner, fades_at__lte=now).delete()
