"""How other people used a creator's teams, as counts by day. Nothing else of a run or an install is read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

from django.db.models import Count, F, QuerySet
from django.db.models.functions import TruncDate

from agents_runtime.core.outcome import StopReason
from marketplace.accounts.models import User
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing
from marketplace.installs.models import Install
from marketplace.runs.models import Run

PERIODS_IN_DAYS = (7, 30, 90)

_DAY = TruncDate("created_at", tzinfo=UTC)


@dataclass
class Tally:
    installs: int = 0
    under_way: int = 0
    succeeded: int = 0
    failures: Counter[StopReason] = field(default_factory=Counter)  # every other ending

    @property
    def failed(self) -> int:
        return self.failures.total()

    @property
    def ended(self) -> int:
        return self.succeeded + self.failed

    @property
    def runs(self) -> int:
        return self.ended + self.under_way

    @property
    def success_percent(self) -> int | None:
        """Rounded down, so that 100 means all."""
        return 100 * self.succeeded // self.ended if self.ended else None

    def add(self, other: "Tally") -> None:
        self.installs += other.installs
        self.under_way += other.under_way
        self.succeeded += other.succeeded
        self.failures += other.failures


@dataclass(frozen=True)
class Activity:
    days: list[date]
    cells: dict[tuple[date, int], Tally]  # by day and listing id, where anything happened

    @property
    def total(self) -> Tally:
        return _sum(self.cells.values())

    @property
    def by_day(self) -> dict[date, Tally]:
        days = {day: Tally() for day in self.days}
        for (day, _), tally in self.cells.items():
            days[day].add(tally)
        return days

    @property
    def by_listing(self) -> dict[int, Tally]:
        listings: dict[int, Tally] = defaultdict(Tally)
        for (_, listing_id), tally in self.cells.items():
            listings[listing_id].add(tally)
        return listings


def teams_of(user: User) -> QuerySet[Listing]:
    return catalog.edited_by(user).filter(is_scratch=False).order_by("title", "pk")


def of(user: User, *, listing: Listing | None = None, days: int, today: date) -> Activity:
    """A run counts on the day (UTC) of its launch. An install counts for as long as it is kept."""
    listings = teams_of(user).filter(pk=listing.pk) if listing else teams_of(user)
    period = [today - timedelta(days=ago) for ago in reversed(range(days))]
    within = {"created_at__range": (datetime.combine(period[0], time.min, UTC), datetime.combine(today, time.max, UTC))}
    cells: dict[tuple[date, int], Tally] = defaultdict(Tally)

    installs = Install.objects.filter(listing__in=listings, **within).exclude(party=F("listing__owner__party"))
    for day, listing_id, count in installs.values_list(_DAY, "listing").annotate(count=Count("*")):
        cells[day, listing_id].installs = count

    runs = Run.objects.filter(version__listing__in=listings, room=None, **within)
    runs = runs.exclude(owner=F("version__listing__owner"))
    endings = runs.values_list(_DAY, "version__listing", "stop_reason").annotate(count=Count("*"))
    for day, listing_id, reason, count in endings:
        tally = cells[day, listing_id]
        if reason in ("", StopReason.AWAITING_ANSWER):
            tally.under_way += count
        elif reason == StopReason.COMPLETED:
            tally.succeeded += count
        else:
            tally.failures[StopReason(reason)] += count
    return Activity(period, dict(sorted(cells.items())))


def _sum(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.add(tally)
    return total
