from dataclasses import dataclass

from django.db.models import Count, QuerySet

from agents_runtime.core.outcome import StopReason
from marketplace.accounts.models import User
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.ratings.models import STARS, Rating
from marketplace.runs.models import Run

_INTERRUPTIONS = [reason.value for reason in StopReason if reason.can_continue]


@dataclass(frozen=True)
class Share:
    stars: int
    count: int
    percent: int


def of(listing: Listing) -> QuerySet[Rating]:
    """Newest first."""
    ratings = listing.ratings.select_related("author__profile", "version")
    return ratings.defer("version__template").order_by("-pk")


def addressed_to(user: User) -> QuerySet[Rating]:
    """Those that they may reply to."""
    return Rating.objects.filter(listing__owner=user).select_related("listing")


def spread(listing: Listing) -> list[Share]:
    """From five stars down."""
    counts = dict(listing.ratings.values_list("stars").annotate(count=Count("*")))
    total = sum(counts.values()) or 1
    return [Share(stars, counts.get(stars, 0), round(100 * counts.get(stars, 0) / total)) for stars in reversed(STARS)]


def version_run_by(user: User, listing: Listing) -> int | None:
    """The id of the published version in their latest run that did some work and ended. Stopping at once is free."""
    runs = Run.objects.filter(owner=user, version__listing=listing, version__state=Version.State.APPROVED)
    worked = runs.filter(ended_at__isnull=False).exclude(spent_micros=0, stop_reason__in=_INTERRUPTIONS)
    return worked.order_by("-created_at").values_list("version", flat=True).first()


def why_not_rate(user: User, listing: Listing) -> str:
    """Empty if they may."""
    if catalog.is_insider(user, listing):
        return "You cannot review your own team."
    if not listing.offered_id:
        return "This team is not on offer, so it takes no reviews."
    if not version_run_by(user, listing):
        return "You can review this team once a run of yours has done some work and ended."
    return ""
