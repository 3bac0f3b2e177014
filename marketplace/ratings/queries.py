from dataclasses import dataclass

from django.db.models import Count, QuerySet

from marketplace.accounts.models import User
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.ratings.models import STARS, Rating
from marketplace.runs import queries as runs


@dataclass(frozen=True)
class Share:
    stars: int
    count: int
    percent: int


def on_show() -> QuerySet[Rating]:
    """Every door starts here, so one that an operator removed is the same as none."""
    return Rating.objects.filter(removed_at=None)


def of(listing: Listing) -> QuerySet[Rating]:
    """Newest first."""
    ratings = on_show().filter(listing=listing).select_related("author__profile", "version")
    return ratings.defer("version__template").order_by("-pk")


def addressed_to(user: User) -> QuerySet[Rating]:
    """Those that they may reply to."""
    return on_show().filter(listing__owner=user).select_related("listing")


def spread(listing: Listing) -> list[Share]:
    """From five stars down."""
    counts = dict(on_show().filter(listing=listing).values_list("stars").annotate(count=Count("*")))
    total = sum(counts.values()) or 1
    return [Share(stars, counts.get(stars, 0), round(100 * counts.get(stars, 0) / total)) for stars in reversed(STARS)]


def version_run_by(user: User, listing: Listing) -> int | None:
    """The id of the published version in their latest run that did some work and ended. Stopping at once is free."""
    theirs = user.runs.filter(version__listing=listing, version__state=Version.State.APPROVED)
    worked = theirs.filter(ended_at__isnull=False, hired_by=None, room=None).exclude(runs.DID_NO_WORK)
    return worked.order_by("-created_at").values_list("version", flat=True).first()


def why_not_rate(user: User, listing: Listing) -> str:
    """Empty if they may."""
    if catalog.is_insider(user, listing):
        return "You cannot review your own team."
    if not listing.offered_id:
        return "This team is not on offer, so it takes no reviews."
    if user.ratings.filter(listing=listing, removed_at__isnull=False).exists():
        return "An operator removed your review of this team, so you cannot write another."
    if not version_run_by(user, listing):
        return "You can review this team once a run of yours has done some work and ended."
    return ""
