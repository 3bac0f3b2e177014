"""Keeps what lists and search show of a listing in step with its versions."""

from django.db import transaction

from marketplace.catalog import permissions
from marketplace.catalog.models import Listing, Version
from marketplace.search import index


@transaction.atomic
def refresh(listing: Listing) -> None:
    """Call it after saving any change to a listing's visibility, its standing, its owner's, or a version's."""
    listing.refresh_from_db(from_queryset=Listing.objects.select_for_update(no_key=True))
    newest_first = listing.versions.order_by("-number")
    standing = newest_first.filter(withdrawn_at=None)
    listing.offered = standing.filter(state=Version.State.APPROVED).first() if _is_open_to_strangers(listing) else None
    listing.offered_at = listing.offered.decided_at if listing.offered else None
    # Past buyers still see the title of a team that is no longer offered, so it must be one that was reviewed.
    reviewed = listing.offered or newest_first.filter(state=Version.State.APPROVED).first()
    team = (reviewed or standing.first() or newest_first[0]).team
    listing.title, listing.summary, listing.role_titles = team.label, team.summary, team.role_titles
    listing.category, listing.tags = team.category, list(team.tags)
    listing.permissions = sorted({each.kind.value for each in permissions.asked_by(team)})
    listing.save()
    if not listing.is_scratch:
        index.put(listing_id=listing.pk, team=team)


def catch_up() -> None:
    """For the listings of a store that has just been upgraded."""
    for listing in Listing.objects.filter(role_titles=[]).iterator():
        refresh(listing)


def _is_open_to_strangers(listing: Listing) -> bool:
    owner = listing.owner
    is_barred = listing.taken_down_at or (owner and (owner.suspended_at or not owner.is_active))
    return listing.visibility != Listing.Visibility.PRIVATE and not is_barred
