"""What a buyer can do to a run."""

import asyncio
from collections.abc import Sequence

from django.db import transaction

from agents_runtime.core.journal import Entry
from agents_runtime.core.money import MAX_MICROS, format_usd
from agents_runtime.core.outcome import StopReason
from agents_runtime.engine import history
from agents_runtime.engine.order import Order, clean_goal
from agents_runtime.engine.preflight import preflight
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.catalog.models import Version
from marketplace.ledger import services as ledger
from marketplace.runs import dispatch, leases, queries, recording, supply
from marketplace.runs.models import Run

MAX_LIVE_RUNS_PER_USER = 2_000
MAX_KEY_CHARS = 255


def launch(*, user: User, version: Version, goal: str, cap_micros: int, idempotency_key: str = "") -> Run:
    """Holds the cap and queues the run. Every refusal comes before any money moves."""
    with refusals.about("goal"):
        goal = clean_goal(goal)
    return _start(Run(owner=user, version=version, goal=goal, cap_micros=cap_micros, idempotency_key=idempotency_key))


def continue_run(*, run: Run, cap_micros: int, idempotency_key: str = "") -> Run:
    """Starts a linked run, with a cap of its own, that reuses the finished work of an interrupted one."""
    if not run.can_continue:
        raise refusals.Conflict("Only a run that was stopped, reached its cap or was interrupted can be continued.")
    linked = Run(
        owner=run.owner,
        version=run.version,
        goal=run.goal,
        continues=run,
        cap_micros=cap_micros,
        idempotency_key=idempotency_key,
    )
    return _start(linked, list(history.carry_over(queries.entries(run))))


@transaction.atomic
def stop(*, run: Run) -> None:
    """The worker that holds the run ends it within a moment. If none does, it ends here."""
    Run.objects.filter(pk=run.pk, ended_at=None).update(stop_requested=True)
    if unheld := leases.unheld().select_for_update(no_key=True).filter(pk=run.pk).first():
        recording.close_without_running(unheld, StopReason.STOPPED, "The run was stopped.")


def _start(run: Run, carried: Sequence[Entry] = ()) -> Run:
    if earlier := _launched_before(run):
        return earlier
    order = Order(run.version.team, run.goal, run.cap_micros)
    _require_possible(order, carried)
    run.wallet = ledger.wallet_of(run.owner.party)
    with transaction.atomic():
        ledger.lock(run.wallet)
        if earlier := _launched_before(run):  # a twin of this request got there first
            return earlier
        if Run.objects.filter(owner=run.owner, ended_at=None).count() >= MAX_LIVE_RUNS_PER_USER:
            raise refusals.Conflict(f"You have {MAX_LIVE_RUNS_PER_USER:,} runs going. Wait for some, or stop them.")
        ledger.hold(wallet=run.wallet, amount_micros=run.cap_micros, reference=run.reference)
        run.save(force_insert=True)
        recording.append(run, [order.opening(), *carried])
        transaction.on_commit(lambda: dispatch.enqueue(run.pk), robust=True)
    return run


def _require_possible(order: Order, carried: Sequence[Entry]) -> None:
    if order.cap_micros > MAX_MICROS:
        raise refusals.Refusal(f"The largest cap is {format_usd(MAX_MICROS)}.", field="cap_micros")
    models = supply.current()
    if models.state == "failed":
        raise refusals.NoModel(models.detail)
    with refusals.about(None):
        asyncio.run(preflight(order, models.specs, carried))  # on this thread, not on the loop that serves everyone


def _launched_before(run: Run) -> Run | None:
    key = run.idempotency_key
    if len(key) > MAX_KEY_CHARS or not key.isprintable():
        raise refusals.Refusal(f"An idempotency key is at most {MAX_KEY_CHARS} printable characters.")
    earlier = queries.runs_of(run.owner).filter(idempotency_key=key).first() if key else None
    if earlier and _request(earlier) != _request(run):
        raise refusals.Conflict("This idempotency key was used for a different request. Use a new one.")
    return earlier


def _request(run: Run) -> tuple[object, ...]:
    return run.version.listing_id, run.goal, run.cap_micros, run.continues_id
