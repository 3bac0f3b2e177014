"""Advances a run until it ends. Starting, resuming after a crash and continuing a linked run are all this."""

import asyncio
import logging
from dataclasses import asdict, replace

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import RunEnded
from agents_runtime.core.journal import Entry, JournalLost
from agents_runtime.core.outcome import Status, StopReason, Verdict
from agents_runtime.core.text import printable
from agents_runtime.effects import tracing
from agents_runtime.effects.budget import Budget
from agents_runtime.effects.calls import Caller
from agents_runtime.effects.halt import Halt
from agents_runtime.effects.recorder import Recorder
from agents_runtime.effects.world import World
from agents_runtime.engine import closed, history, questions
from agents_runtime.engine.order import CLOSING_KEY, Means, Order
from agents_runtime.engine.reflection import reflect
from agents_runtime.steps.base import run_in_order
from agents_runtime.steps.scope import Scope
from agents_runtime.template.inputs import typed
from agents_runtime.verify.acceptance import Acceptance
from agents_runtime.verify.verdict import Delivery, judge
from agents_runtime.workspace.files import Workspace

logger = logging.getLogger(__name__)


async def advance(order: Order, means: Means, halt: Halt | None = None) -> RunEnded:
    """Raises JournalLost, or is cancelled, only in ways that leave the run to be resumed.

    A result whose status is `waiting` is not in the journal: add the buyer's answer to that, and call this again.
    """
    entries = await means.journal.load()
    if ended := history.ending(entries):
        return ended
    with tracing.of_run(order.team.name, order.cap_micros) as span:
        span.run_ended(ended := await _go_on(order, means, entries, halt or Halt()))
    return ended


async def _go_on(order: Order, means: Means, entries: list[Entry], halt: Halt) -> RunEnded:
    recorder = Recorder(means.journal, entries, is_closed=order.is_closed)
    for entry in [order.opening(), *history.settle_lost_calls(entries)]:
        await recorder.record(entry.key, entry.event, **entry.private)

    used, lent = history.used_micros(entries), history.lent_micros(entries)
    budget = Budget(cap_micros=order.cap_micros, spent_micros=used, lent_micros=lent)
    scope = root_scope(order, means, recorder, budget, halt)
    reason, detail, verdict = await _work(order, scope, means.sealed_checks)
    if order.team.memory and reason is not StopReason.AWAITING_ANSWER and not reason.can_continue:
        await reflect(order, scope, f"{reason.status} ({reason}); verdict: {verdict}. {detail}".strip())
    for entry in history.settle_lost_calls(recorder.entries()):  # only a fault of our own leaves any
        await recorder.record(entry.key, entry.event)
    ended = RunEnded(
        status=reason.status,
        stop_reason=reason,
        detail=printable(detail),
        verdict=verdict,
        cap_micros=order.cap_micros,
        spent_micros=history.spent_micros(recorder.entries()),
        outputs=closed.outputs(order, scope.values),
        files=scope.workspace.manifest(),
    )
    if reason is not StopReason.AWAITING_ANSWER:
        await recorder.record(CLOSING_KEY, ended)
    return ended


async def advance_alone(order: Order, means: Means, halt: Halt) -> RunEnded:
    """With nobody to ask. It then waits only for approvals, and silence is a no."""
    while (ended := await advance(order, means, halt)).status is Status.WAITING:
        for question in questions.open_questions(await means.journal.load()):
            await means.journal.append(questions.answer(question, None))
    return ended


def root_scope(order: Order, means: Means, recorder: Recorder, budget: Budget, halt: Halt) -> Scope:
    caller = Caller(recorder, budget, halt, means.limits, order.terms.paid_replies)
    world = World(
        recorder, caller, means.models, means.sandbox, means.blobs, halt, means.limits, budget, means.belongings
    )
    terms = order.terms
    world = replace(world, paid_hires=terms.paid_hires)
    grants = order.team.in_force(terms.grants, means.belongings.tools)
    project = terms.model_dump(include={"earlier_goals", "attended", "keep_old_tests"}) | asdict(means.sandbox.offer)
    project |= {"tools": list(grants.tools), "people": list(order.people)}
    values = {"goal": order.goal, "project": project, **order.team.facts, **typed(order.team.inputs, order.inputs)}
    return Scope(
        world,
        order.team.roles,
        values,
        Workspace(),
        corrections=terms.corrections,
        attended=terms.attended,
        people=order.people,
        grants=grants,
    )


async def take_steps(order: Order, scope: Scope) -> Workspace:
    """Returns the files that the team began with."""
    before = Workspace({path: await scope.world.blobs.get(file.digest) for path, file in order.terms.files.items()})
    scope.workspace.restore(before)
    await run_in_order(order.team.steps, scope)
    return before


async def _work(order: Order, scope: Scope, sealed: Acceptance) -> tuple[StopReason, str, Verdict]:
    world = scope.world
    out_of_time = EndRun(StopReason.TIME_LIMIT, f"The run passed its limit of {world.limits.duration_s:g} seconds.")
    timer = asyncio.get_running_loop().call_later(world.limits.duration_s, world.halt.interrupt, out_of_time)
    try:
        if lack := order.team.lack(order.terms.grants, world.belongings.tools):  # a replay would go another way
            raise EndRun(StopReason.PLATFORM_FAULT, lack)
        before = await take_steps(order, scope)
        planned = history.planned_files(world.recorder.entries())
        keeps_old_tests = order.terms.keep_old_tests and order.has_project
        delivery = Delivery(scope.workspace, planned, before, keeps_old_tests, bool(order.terms.earlier_goals))
        judgement = await judge(world, delivery, order.acceptance, sealed)
        return judgement.reason, judgement.detail, judgement.verdict
    except EndRun as ending:
        return ending.reason, closed.detail(order, ending), Verdict.UNCHECKED
    except JournalLost:
        raise
    except Exception as error:
        logger.exception("A run of %s met a fault in the platform", order.team.name)
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        return StopReason.PLATFORM_FAULT, f"AgentStore itself failed ({cause}).", Verdict.UNCHECKED
    finally:
        timer.cancel()
