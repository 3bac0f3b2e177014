"""Reading suites, scores and batches. Nothing here returns a hidden check."""

from dataclasses import dataclass

from django.db.models import F, Q, QuerySet, Sum

from agents_runtime.evals.attempts import Result
from agents_runtime.evals.summary import Summary, summarise
from marketplace.accounts.models import User
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.measurements.models import Attempt, Batch, Measurement, StoredSuite
from marketplace.runs import files, rooms, supply
from marketplace.runs import queries as runs

BASELINES = ("solo", "retry")  # built-in teams

_PUBLISHED = Q(
    version__state=Version.State.APPROVED, version__withdrawn_at=None, version__listing__offered__isnull=False
)


@dataclass(frozen=True)
class Spend:
    spent_micros: int
    held_micros: int  # what the cases under way may still spend

    @property
    def most_micros(self) -> int:
        return self.spent_micros + self.held_micros


@dataclass(frozen=True)
class Brief:
    """What a team is given for a case, which anyone who can see the suite may read."""

    id: str
    group: str
    series: str
    goal: str
    files: list[str]
    skills: list[str]


def briefs(suite: StoredSuite) -> list[Brief]:
    return [
        Brief(case.id, case.group, case.series, case.goal, list(case.files), [skill.name for skill in case.skills])
        for case in suite.content.cases
    ]


def suites_for(user: User | None) -> QuerySet[StoredSuite]:
    """Those that the user can measure on: the store's first, and then their own."""
    usable = StoredSuite.objects.filter(Q(owner=None) | Q(owner=user), retired_at=None)
    return usable.order_by(F("owner").asc(nulls_first=True), "title", "-pk")


def suites_to_measure(user: User, listing: Listing) -> QuerySet[StoredSuite]:
    """A creator's own suite is only for their own teams."""
    return suites_for(user if catalog.edited_by(user).filter(pk=listing.pk).exists() else None)


def suites_seen_by(user: User | None) -> QuerySet[StoredSuite]:
    """Those that a link may open. A creator's is private until it is behind a score that this user can see."""
    seen = Q(owner=None) | Q(pk__in=published_scores().values("suite"), owner__suspended_at=None)
    if user:
        shared = scores().filter(version__listing__organisation__memberships__user=user)
        seen |= Q(owner=user) | Q(pk__in=shared.values("suite"))
    return StoredSuite.objects.filter(seen)


def current_model() -> str:
    """The label that a batch would be measured under by default. Empty if the store has no model."""
    return next(iter(models_on_offer()), "")


def models_on_offer() -> list[str]:
    """The labels that a batch can choose from, the usual one first."""
    return list(rooms.supplies(supply.current()))


def may_measure(user: User | None, listing: Listing) -> bool:
    """Its creator may. So may an operator, if it is on offer."""
    if user is None or listing.is_scratch:
        return False
    return bool(user.is_operator and listing.offered_id) or catalog.edited_by(user).filter(pk=listing.pk).exists()


def baseline_versions() -> list[Version]:
    """The current version of each baseline that the store offers, in the order of BASELINES."""
    listings = Listing.objects.filter(owner=None, name__in=BASELINES).select_related("offered__listing")
    offered = {listing.name: listing.offered for listing in listings if listing.offered}
    return [offered[name] for name in BASELINES if name in offered]


def scores() -> QuerySet[Measurement]:
    """Every finished measurement but those of private batches, whoever may see it."""
    finished = Measurement.objects.filter(finished_at__isnull=False, version__listing__is_scratch=False)
    return finished.select_related("suite", "version__listing")


def published_scores() -> QuerySet[Measurement]:
    """Those that anyone may see, also of unlisted teams. On a creator's suite, built-in teams are only baselines."""
    return scores().filter(_PUBLISHED).exclude(version__listing__owner=None, suite__owner__isnull=False)


def baselines_of(measurement: Measurement) -> list[Measurement]:
    """Under the same conditions, the newest finished version of each baseline, in the order of BASELINES."""
    alike = scores().filter(
        suite=measurement.suite_id, model=measurement.model, case_cap_micros=measurement.case_cap_micros
    )
    built_in = alike.filter(version__listing__owner=None, version__listing__name__in=BASELINES)
    newest = {each.version.listing.name: each for each in built_in.order_by("version__number")}
    return [newest[name] for name in BASELINES if name in newest]


def results(measurement: Measurement) -> list[Result]:
    """In the order of the suite. `measurement.attempts` has each with its run."""
    return [result for attempt in measurement.attempts.all() if (result := attempt.result)]


def summary(measurement: Measurement) -> Summary:
    return summarise(measurement.suite.content, results(measurement))


def batches_of(user: User) -> QuerySet[Batch]:
    """Every door starts here, so someone else's batch is the same as no batch."""
    return user.batches.select_related("measurement__suite", "measurement__version__listing").order_by("-created_at")


def attempts_in(batch: Batch) -> QuerySet[Attempt]:
    """The baselines' too, and those that another batch paid for."""
    measurements = [batch.measurement_id, *batch.baselines.values_list("pk", flat=True)]
    return Attempt.objects.filter(measurement__in=measurements, case__in=batch.cases)


def own_attempts(batch: Batch) -> QuerySet[Attempt]:
    """Those of the team that it measures, in the order of the suite. `result` is None until a case is scored."""
    return batch.measurement.attempts.filter(case__in=batch.cases).select_related("run")


def results_in(batch: Batch) -> list[Result]:
    return [result for attempt in own_attempts(batch) if (result := attempt.result)]


def delivered(attempt: Attempt) -> dict[str, bytes]:
    """The files that its run made. Only for the person who paid."""
    return {path: files.read(file) for path, file in runs.manifest(attempt.run).items()} if attempt.run else {}


def spend(batch: Batch) -> Spend:
    held = Sum(F("cap_micros") - F("spent_micros"), filter=Q(ended_at=None), default=0)
    sums = batch.runs.aggregate(spent=Sum("spent_micros", default=0), held=held)
    return Spend(int(sums["spent"]), int(sums["held"]))
