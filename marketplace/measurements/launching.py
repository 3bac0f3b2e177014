"""Starts the run that an attempt needs next: the team's, the judge's, or the continuation of either."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from agents_runtime.core.errors import BadInput
from agents_runtime.core.journal import Entry
from agents_runtime.engine import history
from agents_runtime.engine.order import Order
from agents_runtime.evals import attempts, rubrics
from agents_runtime.evals.suite import Case
from marketplace.catalog import services as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.ledger import services as ledger
from marketplace.measurements.models import Attempt, Batch
from marketplace.runs import files, rooms, services
from marketplace.runs import queries as runs
from marketplace.runs.models import Room, Run


def chain(run: Run | None) -> list[Run]:
    """The runs that it continues, oldest first, and then itself."""
    found = []
    while run:
        found.append(run)
        run = run.continues
    return found[::-1]


def journals(run: Run | None) -> list[list[Entry]]:
    return [runs.entries(each) for each in chain(run)]


def is_interrupted(run: Run) -> bool:
    return run.stop_reason in attempts.INTERRUPTIONS


def most_left_micros(attempt: Attempt) -> int:
    """What it can still cost, for an attempt that needs a run."""
    case = attempt.measurement.suite.case(attempt.case)
    judging = _left_micros(attempt.judge, case.judge_cap_micros) if case.rubric else 0
    return judging + (0 if _has_work(attempt) else _left_micros(attempt.run, attempt.measurement.case_cap_micros))


def launch(attempt: Attempt, batch: Batch) -> None:
    """The caller has locked the batch's owner, the batch and the attempt. Raises Refusal."""
    measurement = attempt.measurement
    case = measurement.suite.case(attempt.case)
    if _has_work(attempt):
        order = asyncio.run(attempts.order_for_judge(case, journals(attempt.run), files.StoredBlobs()))
        assert order
        run = Run(version=_judges_version(), continues=attempt.judge, room_id=attempt.room_id, is_judging=True)
        attempt.judge = _start(run, order, batch)
    else:
        files.keep(attempts.starting_files(case))
        attempt.room = _furnished_room(attempt, case)
        order = attempts.order_for(case, measurement.version.team, measurement.case_cap_micros)
        attempt.run = _start(Run(version=measurement.version, continues=attempt.run, room=attempt.room), order, batch)
    attempt.needs_a_run, attempt.busy_until = False, None
    attempt.save(update_fields=["room", "run", "judge", "needs_a_run", "busy_until"])


def _has_work(attempt: Attempt) -> bool:
    return attempt.run is not None and not is_interrupted(attempt.run)


def _left_micros(latest: Run | None, cap_micros: int) -> int:
    """Never nothing, which the ledger could not hold. A run with too little ends at its cap, and that is its result."""
    return max(1, cap_micros - sum(run.spent_micros for run in chain(latest)))


def _start(run: Run, order: Order, batch: Batch) -> Run:
    """A continuation reuses every reply that was finished, so an outage draws nothing again."""
    run.owner, run.wallet = batch.owner, ledger.wallet_of(batch.wallet.party)
    carried = list(history.carry_over(runs.entries(run.continues))) if run.continues else []
    services.start_measured(run, replace(order, cap_micros=_left_micros(run.continues, order.cap_micros)), carried)
    batch.runs.add(run)
    return run


def _furnished_room(attempt: Attempt, case: Case) -> Room:
    sharing = attempt.measurement.attempts.filter(**{"series": case.series} if case.series else {"pk": attempt.pk})
    room = Room.objects.select_for_update(no_key=True).filter(pk__in=sharing.values("room")).defer("memories").first()
    room = room or Room(model=attempt.measurement.model)
    with suppress(BadInput):  # the team has filled the room with skills of its own
        asyncio.run(attempts.give_starting_skills(case, rooms.LoadedSkills(room)))
    room.save()
    return room


def _judges_version() -> Version:
    """A run must have a version. No page shows this one."""
    team = rubrics.judge()
    hidden = {"name": team.name, "visibility": Listing.Visibility.PRIVATE, "is_scratch": True}
    listing, _ = Listing.objects.get_or_create(slug=team.name, owner=None, defaults=hidden)
    return listing.versions.filter(template=team.text).first() or catalog.add_version(listing, team)
