"""What a creator can do to a batch. The workers do the rest, and `ended_at` is set when they have done all they can."""

import asyncio
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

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
from marketplace.measurements import launching, queries
from marketplace.measurements.models import Attempt, Batch, Measurement, StoredSuite
from marketplace.organisations.models import Organisation
from marketplace.runs import dispatch, equipping, paying, rooms, supply

ADVANCE_TASK = "measurements.advance"
MAX_LIVE_BATCHES_PER_USER = 5

_SCRATCH = "private batches"  # no team's name has a space


@dataclass(frozen=True)
class Quote:
    model: str
    each_micros: int  # the most that one case can cost, with its judging
    missing: dict[Version, int]  # the cases that have no result yet: of the version, and then of each baseline

    @property
    def cases(self) -> int:
        return sum(self.missing.values())

    @property
    def most_micros(self) -> int:
        return self.cases * self.each_micros


def quote(*, version: Version, suite: StoredSuite, model: str = "") -> Quote:
    model = model or queries.current_model()
    alike = suite.measurements.filter(model=model, case_cap_micros=suite.case_cap_micros)
    versions = [version, *queries.baseline_versions()]
    done = dict(alike.filter(version__in=versions).values_list("version", "total"))
    missing = {each: suite.case_count - done.get(each.pk, 0) for each in versions}
    return Quote(model, suite.case_cap_micros + suite.judge_cap_micros, missing)


@transaction.atomic
def start(
    *,
    user: User,
    version: Version,
    suite: StoredSuite,
    cap_micros: int,
    model: str = "",
    organisation: Organisation | None = None,
) -> Batch:
    """Measures the version and the baselines on the whole suite. Asking twice gives the batch that is under way."""
    accounts.lock(user)
    if not queries.may_measure(user, version.listing):
        raise refusals.Forbidden("Only a team's creator or an operator can have it measured.")
    if why := why_not_runnable(user, version):
        raise refusals.Conflict(why)
    _require_offered(suite, queries.suites_to_measure(user, version.listing))
    versions = sorted({version, *queries.baseline_versions()}, key=lambda each: each.pk)  # the order of their locks
    model = _require_possible(user, [each.team for each in versions], suite, model, suite.case_cap_micros, cap_micros)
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
    model: str = "",
    organisation: Organisation | None = None,
) -> Batch:
    """Measures unpublished text on some cases, with no baselines. It never becomes a score.

    A result that this user already has for the same text and conditions is used again, and costs nothing.
    """
    accounts.lock(user)
    catalog.require_room(user)
    each_micros = suite.case_cap_micros if case_cap_micros is None else case_cap_micros
    _require_offered(suite, queries.suites_for(user))
    model = _require_possible(user, [team], suite, model, each_micros, cap_micros)
    cases = [case for case in suite.content.cases if case.id in case_ids]
    if not cases or len(cases) != len(set(case_ids)):
        raise refusals.Refusal(f"Choose one or more cases that {suite} has.", field="cases")
    measurement = open_measurement(scratch_version(user, team), suite, model, each_micros, cases)
    return _begin(user, organisation, measurement, [], cases, cap_micros)


def stop(*, batch: Batch) -> None:
    """The runs under way finish and are scored. If they could be cut short, a bad one could be drawn again."""
    running = Batch.objects.filter(pk=batch.pk, state=Batch.State.RUNNING)
    running.update(state=Batch.State.STOPPING, why=Batch.Why.ASKED, detail="You stopped it.")


@transaction.atomic
def resume(*, batch: Batch, cap_micros: int | None = None) -> None:
    """A new cap takes the old one's place, so what has been spent counts towards it."""
    accounts.lock(batch.owner)
    standing.require_unsuspended(batch.owner)
    batch.refresh_from_db(from_queryset=Batch.objects.select_for_update(no_key=True))
    if batch.state in (Batch.State.RUNNING, Batch.State.FINISHED):
        return
    if batch.ended_at:
        _require_room(batch.owner)
    batch.cap_micros = batch.cap_micros if cap_micros is None else cap_micros
    _require_cap(batch.cap_micros, least_to_resume(batch), "what it has used and one more case")
    batch.state, batch.why, batch.detail, batch.ended_at = Batch.State.RUNNING, "", "", None
    batch.save()
    _set_going(batch)


def least_to_resume(batch: Batch) -> int:
    following = queries.attempts_in(batch).filter(needs_a_run=True).first()
    return queries.spend(batch).most_micros + (launching.most_left_micros(following) if following else 0)


def erase(batches: QuerySet[Batch]) -> None:
    """With their owner's account. Results stay, but a case that has none cannot go on from an erased journal."""
    unscored = Attempt.objects.filter(stored_result__isnull=True)
    unscored.filter(Q(judge__batches__in=batches) | Q(run__batches__in=batches)).update(judge=None, needs_a_run=True)
    unscored.filter(run__batches__in=batches).update(run=None)
    batches.delete()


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


def _require_offered(suite: StoredSuite, offered: QuerySet[StoredSuite]) -> None:
    if not offered.filter(pk=suite.pk).exists():
        raise refusals.Refusal("That suite is retired, or is not for this team.", field="suite")


def _require_possible(
    user: User, teams: Sequence[Team], suite: StoredSuite, model: str, case_cap_micros: int, cap_micros: int
) -> str:
    """Returns the label of the model."""
    standing.require_unsuspended(user)
    _require_cap(cap_micros, case_cap_micros + suite.judge_cap_micros, "what one case sets aside")
    model = model or queries.current_model()
    models = rooms.supply_of(model, supply.current())
    if models.state == "failed":
        raise refusals.NoModel(models.detail, field="model")
    for team in teams:
        if team.openings:
            raise refusals.Refusal(f"{team.label} cannot be measured, since the teams that it hires can change.")
        first, toolbox = suite.content.cases[0], equipping.on_offer(team)
        with refusals.about(None):
            asyncio.run(attempts.require_measurable(team, first, case_cap_micros, models.specs, toolbox))
    return model


def _require_cap(cap_micros: int, least_micros: int, least_is: str) -> None:
    if cap_micros < least_micros:
        message = f"The cap must be at least {format_usd(least_micros)}, which is {least_is}."
        raise refusals.Refusal(message, field="cap_micros")
    if cap_micros > MAX_MICROS:
        raise refusals.Refusal(f"The largest cap is {format_usd(MAX_MICROS)}.", field="cap_micros")


def _require_room(user: User) -> None:
    if user.batches.filter(ended_at=None).count() >= MAX_LIVE_BATCHES_PER_USER:
        raise refusals.Conflict(f"You have {MAX_LIVE_BATCHES_PER_USER} batches going. Wait for one, or stop it.")


def scratch_version(user: User, team: Team) -> Version:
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
    _require_room(user)
    batch = user.batches.create(
        wallet=paying.wallet_for(user, organisation),
        measurement=measurement,
        cases=[case.id for case in cases],
        cap_micros=cap_micros,
    )
    batch.baselines.set(baselines)
    _set_going(batch)
    return batch


def _set_going(batch: Batch) -> None:
    """A case that was given up on gets new tries."""
    set_back = queries.attempts_in(batch).filter(setbacks__gt=0).select_for_update(no_key=True, skip_locked=True)
    Attempt.objects.filter(pk__in=set_back.values("pk")).update(setbacks=0, setback="")
    transaction.on_commit(lambda: dispatch.enqueue(batch.pk, ADVANCE_TASK), robust=True)
