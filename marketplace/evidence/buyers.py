"""How often a version passes the checks that its buyers set."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from uuid import UUID

from django.db.models import Q, QuerySet, Window
from django.db.models.functions import RowNumber

from agents_runtime.core.hiring import OUTAGES
from agents_runtime.core.outcome import Verdict
from marketplace.catalog.models import Version
from marketplace.organisations.models import Membership
from marketplace.runs.models import Run
from marketplace.runs.queries import DID_NO_WORK

MAX_RUNS_READ = 10_000
MAX_RUNS_OF_A_BUYER = 20
MAX_RUNS = 500


@dataclass(frozen=True)
class Checked:
    runs: int
    verified: int
    buyers: int
    percent: int  # the mean of each buyer's own rate, rounded down so that 100 means all


def checked(version: Version) -> Checked | None:
    """Every buyer weighs the same, so that none can make or break a team by running it again and again."""
    by_buyer: dict[int, list[bool]] = defaultdict(list)
    for buyer_id, is_verified in _outcomes(version):
        by_buyer[buyer_id].append(is_verified)
    if not (each := by_buyer.values()):
        return None
    mean = sum(Fraction(sum(outcomes), len(outcomes)) for outcomes in each) / len(each)
    return Checked(sum(map(len, each)), sum(map(sum, each)), len(each), percent=int(100 * mean))


def _outcomes(version: Version) -> list[tuple[int, bool]]:
    """A run and its continuations have one between them, or none if the team had no part in any of their endings."""
    read = _of_strangers(version).order_by("-created_at").values("pk")[:MAX_RUNS_READ]
    place = Window(RowNumber(), partition_by="owner", order_by="-created_at")
    recent = Run.objects.filter(pk__in=read).alias(place=place).filter(place__lte=MAX_RUNS_OF_A_BUYER)
    counts = ~DID_NO_WORK & ~Q(stop_reason__in=[reason.value for reason in OUTAGES])
    newest = recent.annotate(counts=counts).order_by("-created_at")
    rows = newest.values_list("pk", "continues", "owner", "verdict", "counts")[:MAX_RUNS]
    first_of: dict[UUID, UUID] = {}
    outcomes: dict[UUID, tuple[int, bool]] = {}
    for run_id, continues, buyer_id, verdict, is_counted in reversed(list(rows)):
        if first := first_of.get(continues) if continues else run_id:
            first_of[run_id] = first
            if is_counted and outcomes.get(first) != (buyer_id, True):
                outcomes[first] = buyer_id, verdict == Verdict.VERIFIED
    return list(outcomes.values())


def _of_strangers(version: Version) -> QuerySet[Run]:
    """Without forks, changes and hires, for the reasons of `queries.typical`. A measurement's runs have no checks."""
    runs = version.runs.filter(had_checks=True, ended_at__isnull=False, parent=None, hired_by=None)
    listing = version.listing
    if listing.organisation_id:  # only its members can run it
        return runs.none()
    if listing.is_built_in:
        return runs
    colleagues = Membership.objects.filter(organisation__memberships__user=listing.owner_id).values("user")
    return runs.exclude(owner=listing.owner_id).exclude(owner__in=colleagues)
