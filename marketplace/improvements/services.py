"""What a creator can do to an improvement. `driving` does the rest."""

from dataclasses import dataclass

from django.db import transaction

from agents_runtime.core.money import MAX_MICROS, format_usd
from agents_runtime.evals.improving import report, search
from agents_runtime.evals.improving.record import End, Record
from agents_runtime.template import Team
from marketplace import refusals
from marketplace.accounts import services as accounts
from marketplace.accounts.models import User
from marketplace.improvements import driving, queries
from marketplace.improvements.models import LIVE, Improvement
from marketplace.measurements import batches
from marketplace.measurements import queries as measurements
from marketplace.measurements.models import StoredSuite
from marketplace.organisations.models import Organisation
from marketplace.runs import services as runs
from marketplace.studio import drafts, trials
from marketplace.studio.models import Draft

MAX_LIVE_PER_USER = 2


@dataclass(frozen=True)
class Sizes:
    cases: int = 24  # at most, from the start of the suite
    generations: int = 3
    proposals: int = 2
    case_cap_micros: int | None = None  # by default, the suite's


def plan(*, team: Team, suite: StoredSuite, sizes: Sizes) -> Record:
    """How it would begin. It costs nothing, and stores nothing."""
    each_micros = suite.case_cap_micros if sizes.case_cap_micros is None else sizes.case_cap_micros
    cases = suite.content.sample(limit=sizes.cases).cases
    with refusals.about(None):
        return search.begin(
            team, cases, case_cap_micros=each_micros, generations=sizes.generations, proposals=sizes.proposals
        )


@transaction.atomic
def start(
    *,
    draft: Draft,
    revision: int,
    suite: StoredSuite,
    sizes: Sizes,
    cap_micros: int,
    organisation: Organisation | None = None,
) -> Improvement:
    """Asking twice gives the one that is under way."""
    accounts.lock(owner := draft.owner)
    team = trials.team_in(draft, revision=revision)
    record = plan(team=team, suite=suite, sizes=sizes)
    with refusals.about("cap_micros"):
        search.require_cap(record, cap_micros)
    if cap_micros > MAX_MICROS:
        raise refusals.Refusal(f"The largest cap is {format_usd(MAX_MICROS)}.", field="cap_micros")
    for live in owner.improvements.filter(state__in=LIVE, suite=suite):
        if live.record.original.text == team.text:
            return live
    _require_room(owner)
    improvement = owner.improvements.create(
        organisation=organisation,
        title=team.label,
        suite=suite,
        model=measurements.current_model(),
        cap_micros=cap_micros,
        record_json=record.model_dump_json(),
        listing=draft.listing,
        forked_from=draft.forked_from,
        royalty_owed_bps=draft.royalty_owed_bps,
    )
    driving.go_on(improvement)
    return improvement


@transaction.atomic
def stop(*, improvement: Improvement) -> None:
    """The cases under way finish, and nothing more is started."""
    improvement = driving.locked(improvement)
    if improvement.state == Improvement.State.RUNNING:
        improvement.state, improvement.detail = Improvement.State.STOPPING, "You stopped it."
        improvement.save(update_fields=["state", "detail"])
        if (task := queries.open_task(improvement)) and task.batch:
            batches.stop(batch=task.batch)
        elif task and task.coach_run:
            runs.stop(run=task.coach_run)


@transaction.atomic
def resume(*, improvement: Improvement, ends_tuning: bool = False) -> None:
    """Under the same cap. With `ends_tuning` it goes straight to confirming the best so far."""
    improvement = driving.locked(improvement)
    if improvement.state == Improvement.State.STOPPED:
        _require_room(improvement.owner)
        if ends_tuning:
            search.end_tuning(improvement.record, End.ASKED)
        improvement.state, improvement.detail = Improvement.State.RUNNING, ""
        driving.go_on(improvement)


@transaction.atomic
def open_draft(*, improvement: Improvement) -> Draft:
    """A new draft, the first time. The one that it began from is left as it is."""
    improvement = driving.locked(improvement)
    record = improvement.record
    if not (record.verdict and record.has_winner):
        raise refusals.Conflict("There is a draft only once a better version has been found and tried on new cases.")
    if not improvement.draft:
        found = f"Found by self-improvement on {improvement.suite}, with {improvement.model}."
        verdict = f"{report.headline(record.verdict)}. {report.reason(record)}"
        improvement.draft = drafts.create(
            owner=improvement.owner,
            text=record.best.text,
            note="\n".join([found, *map(report.change, record.lineage), verdict]),
            listing=improvement.listing,
            forked_from=improvement.forked_from,
            royalty_owed_bps=improvement.royalty_owed_bps,
        )
        improvement.save(update_fields=["draft"])
    return improvement.draft


def _require_room(owner: User) -> None:
    if owner.improvements.filter(state__in=LIVE).count() >= MAX_LIVE_PER_USER:
        raise refusals.Conflict(f"You have {MAX_LIVE_PER_USER} improvements going. Wait for one, or stop it.")
