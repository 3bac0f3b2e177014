"""Keeps the typical cost that lists filter and sort by. Runs never write it, so none waits for a listing's row."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from marketplace import sweeps
from marketplace.catalog.models import Listing, Version
from marketplace.evidence import queries
from marketplace.evidence.models import Reckoning
from marketplace.runs.models import Run

LISTINGS_AT_ONCE = 300
LONGEST_LAUNCH = timedelta(minutes=2)  # a run is dated before it is committed


def refresh(*, now: datetime) -> int:
    """Those that have waited longest go first. Returns how many it worked out."""
    Listing.objects.filter(offered=None, typical_cost_micros__isnull=False).update(typical_cost_micros=None)
    Reckoning.objects.filter(listing__offered=None).delete()
    due = _with_news().order_by(F("reckoning__made_at").asc(nulls_first=True)).values("offered")[:LISTINGS_AT_ONCE]
    versions = list(Version.objects.filter(pk__in=due).select_related("listing").defer("template"))
    for version in versions:
        with sweeps.apart(version):
            _reckon(version, now)
    return len(versions)


def _with_news() -> QuerySet[Listing]:
    # With EXISTS, PostgreSQL may read every run once for each listing that has none.
    latest = Run.objects.filter(version=OuterRef("offered")).order_by("-created_at").values("created_at")[:1]
    is_first = Q(reckoning=None, latest__isnull=False)
    is_of_another_version = Q(reckoning__version__lt=F("offered")) | Q(reckoning__version__gt=F("offered"))
    has_runs_since = Q(latest__gte=F("reckoning__settled_before"))
    listings = Listing.objects.alias(latest=Subquery(latest))
    return listings.filter(is_first | is_of_another_version | has_runs_since, offered__isnull=False)


def _reckon(version: Version, now: datetime) -> None:
    # Before the figures, so that a run which ends in between is looked at again.
    live = version.runs.filter(ended_at=None).order_by("created_at").values_list("created_at", flat=True)[:1]
    settled_before = min([now - LONGEST_LAUNCH, *live])
    typical = queries.typical(version)
    cost_micros = typical.cost_micros if typical and typical.succeeded else None
    with transaction.atomic():
        if cost_micros != version.listing.typical_cost_micros:
            Listing.objects.filter(pk=version.listing_id).update(typical_cost_micros=cost_micros)
        fields = {"version": version, "made_at": now, "settled_before": settled_before}
        Reckoning.objects.update_or_create(listing_id=version.listing_id, defaults=fields)
