"""What a creator can do to a batch. The workers do the rest, and `ended_at` is set when they have done all they can."""

import asyncio
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db import transaction

from agents_runtime.core.money import MAX_MICROS, format_usd
from agents_runtime.evals import attempts
from agents_runtime.evals.suite import Case
from agents_runtime.template import Team
from marketplace import refusals
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog import services as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.catalog.queries import why_not_runnable
from marketplace.measurements import queries
from marketplace.measurements.models import Attempt, Batch, Measurement, StoredSuite
from marketplace.organisations.models import Organisation
from marketplace.runs import equipping, paying, supply

MAX_LIVE_BATCHES_PER_USER = 5

_SCRATCH = "private batches"  # no team's name has a space


@dataclass(frozen=True)
class Quote:
    model: str
    case_cap_micros: int
    missing: dict[Version, int]  # the cases that have no result yet: of the version, and then of each baseline

    @property
    def cases(self) -> int:
        return sum(self.missing.values())

    @property
    def most_micros(self) -> int:
        return self.cases * self.case_cap_micros


def quote(*, version: Version, suite: StoredSuite) -> Quote:
    model = queries.current_model()
    alike = suite.measurements.filter(model=model, case_cap_micros=suite.case_cap_micros)
    versions = [version, *queries.baseline_versions()]
    done = dict(alike.filter(version__in=versions).values_list("version", "total"))
    return Quote(model, suite.case_cap_micros, {each: suite.case_count - done.get(each.pk, 0) for each in versions})


@transaction.atomic
def start(
    *, user: User, version: Version, suite: StoredSuite, cap_micros: int, organisation: Organisation | None = None
) -> Batch:
    """Measures the version and the baselines on the whole suite. Asking twice gives the batch that is under way."""
    accounts.lock(user)
    if not queries.may_measure(user, version.listing):
        raise refusals.Forbidden("Only a team's creator can have it measured.")
    model = _require_possible(user, version.team, suite, suite.case_cap_micros, cap_micros)
    if why := why_not_runnable(user, version):
        raise refusals.Conflict(why)
    versions = sorted({version, *queries.baseline_versions()}, key=lambda each: each.pk)  # the order of their locks
    opened = {each: open_measurement(each, suite, model, suite.case_cap_micros) for each in versions}
    if under_way := user.batches.filter(measurement=opened[version], ended_at=None).first():
        return under_way
    if all(each.finished_at for each in opened.values()):
        raise refusals.Conflict("This version has its score on that suite and model. A result is made only once.")
    return _begin(user, organisation, opened.pop(version), list(opened.values()), suite.content.cases, cap_micros)


@transaction.atomic
def start_private(
    *,
    user: User,
    team: Team,
    suite: StoredSuite,
    case_ids: Collection[str],
    cap_micros: int,
    case_cap_micros: int | None = None,
    organisation: Organisation | None = None,
) -> Batch:
    """Measures unpublished text on some cases, with no baselines. It never becomes a score.

    A result that this user already has for the same text and conditions is used again, and costs nothing.
    """
    catalog.require_room(user)
    each_micros = suite.case_cap_micros if case_cap_micros is None else case_cap_micros
    model = _require_possible(user, team, suite, each_micros, cap_micros)
    cases = [case for case in suite.content.cases if case.id in case_ids]
    if not cases or len(cases) != len(set(case_ids)):
        raise refusals.Refusal(f"Choose one or more cases that {suite} has.", field="cases")
    measurement = open_measurement(_scratch_version(user, team), suite, model, each_micros, cases)
    return _begin(user, organisation, measurement, [], cases, cap_micros)


def stop(*, batch: Batch) -> None:
    """The cases under way finish and are scored. If they could be cut short, a bad one could be drawn again."""
    running = Batch.objects.filter(pk=batch.pk, state=Batch.State.RUNNING)
    running.update(state=Batch.State.STOPPING, why=Batch.Why.ASKED, detail="You stopped it.")


def open_measurement(
    version: Version, suite: StoredSuite, model: str, case_cap_micros: int, cases: Sequence[Case] | None = None
) -> Measurement:
    """Finds or makes it, with an attempt for each of the cases. By default those are all the suite's."""
    measurement, _ = Measurement.objects.get_or_create(
        version=version, suite=suite, model=model, case_cap_micros=case_cap_micros
    )
    wanted = {case.id for case in cases or suite.content.cases}
    wanted.difference_update(measurement.attempts.values_list("case", flat=True))
    rows = [
        Attempt(measurement=measurement, case=case.id, position=position, series=case.series)
        for position, case in enumerate(suite.content.cases, 1)
        if case.id in wanted
    ]
    Attempt.objects.bulk_create(rows, ignore_conflicts=True)
    return measurement


def _require_possible(user: User, team: Team, suite: StoredSuite, case_cap_micros: int, cap_micros: int) -> str:
    """Returns the label of the model."""
    standing.require_unsuspended(user)
    if not queries.suites_for(user).filter(pk=suite.pk).exists():
        raise refusals.Refusal("That suite is not offered to you.", field="suite")
    if not case_cap_micros <= cap_micros <= MAX_MICROS:
        between = f"from {format_usd(case_cap_micros)}, which one case sets aside, to {format_usd(MAX_MICROS)}"
        raise refusals.Refusal(f"The cap must be {between}.", field="cap_micros")
    if team.openings:
        raise refusals.Refusal(f"{team.label} cannot be measured, since the teams that it hires can change.")
    models = supply.current()
    if models.state == "failed":
        raise refusals.NoModel(models.detail)
    first, toolbox = suite.content.cases[0], equipping.on_offer(team)
    with refusals.about(None):
        asyncio.run(attempts.require_measurable(team, first, case_cap_micros, models.specs, toolbox))
    return attempts.model_label(models.specs)


def _scratch_version(user: User, team: Team) -> Version:
    new = {"slug": f"batches-{secrets.token_hex(8)}", "visibility": Listing.Visibility.PRIVATE, "is_scratch": True}
    listing, _ = user.listings.get_or_create(name=_SCRATCH, organisation=None, defaults=new)
    return listing.versions.filter(template=team.text).first() or catalog.add_version(listing, team)


def _begin(
    user: User,
    organisation: Organisation | None,
    measurement: Measurement,
    baselines: Sequence[Measurement],
    cases: Sequence[Case],
    cap_micros: int,
) -> Batch:
    if user.batches.filter(ended_at=None).count() >= MAX_LIVE_BATCHES_PER_USER:
        raise refusals.Conflict(f"You have {MAX_LIVE_BATCHES_PER_USER} batches going. Wait for one, or stop it.")
    batch = user.batches.create(
        wallet=paying.wallet_for(user, organisation),
        measurement=measurement,
        cases=[case.id for case in cases],
        cap_micros=cap_micros,
    )
    batch.baselines.set(baselines)
    return batch
