"""Keeps a delivery from its buyer until the fee is paid, and then lets go of it. `veil` says what is told meanwhile."""

from collections.abc import Iterable

from django.db import transaction

from agents_runtime.core import events
from agents_runtime.core.text import printable
from agents_runtime.core.tools import Toolbox
from agents_runtime.engine.order import Order
from agents_runtime.steps.skills import SKILLS
from marketplace.refusals import Conflict, Refusal, Withheld
from marketplace.runs import dispatch, queries
from marketplace.runs.models import Call, Run

# These reach only a service that the operator chose, under the operator's account.
HARMLESS_TOOLS = frozenset({"web_search", "image"})

_BECAUSE = "This team's work is withheld until its fee is paid"


def require_revealed(run: Run) -> None:
    if run.is_expired:
        raise Conflict("This run is older than the store keeps work for, so its files and its story are gone.")
    if run.is_veiled:
        raise Withheld("This delivery is withheld until its fee is paid. The run's page says how to get it.")


def ways_out(order: Order, toolbox: Toolbox) -> list[str]:
    """The team's tools that could put its work where the buyer can read it."""
    outside = {SKILLS, *order.team.to_grant(toolbox)} - HARMLESS_TOOLS
    return [name for name in order.team.all_tools if name in outside]


def require_no_way_out(order: Order, toolbox: Toolbox) -> None:
    terms = order.terms
    asked_for = {*terms.grants.tools, *order.team.tools}
    if leaks := [*(name for name in ways_out(order, toolbox) if name in asked_for), *terms.grants.hosts]:
        raise Refusal(f"{_BECAUSE}, and could leave through {', '.join(leaks)}. Launch without that.", field="grants")
    if terms.people:
        raise Refusal(f"{_BECAUSE}, and whoever played a role would read it. Invite nobody.", field="people")
    if terms.attended:
        raise Refusal(f"{_BECAUSE}, and its questions could quote it. Launch without questions.", field="ask")


def same_deal(run: Run) -> list[Run]:
    """It, and the withheld runs that are joined to it by continuing, oldest first. One fee pays for them all."""
    while run.continues and run.continues.is_withheld:
        run = run.continues
    found, generation = [], [run]
    while generation:
        found += generation
        generation = list(Run.objects.filter(continues__in=generation, is_withheld=True))
    return found


def lock_ended(runs: Iterable[Run]) -> list[Run]:
    """Those that have ended and are still withheld. Call it before a wallet is locked."""
    withheld = Run.objects.filter(pk__in=[run.pk for run in runs], is_withheld=True, ended_at__isnull=False)
    return list(withheld.order_by("pk").select_for_update(no_key=True))


def reveal(run: Run) -> None:
    """For a run that has ended and is paid for. What it hired is revealed with it, unless that has a fee to pay too."""
    run.is_withheld = False
    Run.objects.filter(pk=run.pk).update(is_withheld=False)
    if run.is_veiled:
        return
    _restore_tables(run)
    if run.version.team.memory:
        transaction.on_commit(lambda: dispatch.enqueue(run.pk, dispatch.REMEMBER_TASK), robust=True)
    for hired in run.hires.filter(is_withheld=False, ended_at__isnull=False):
        reveal(hired)


def _restore_tables(run: Run) -> None:
    """They were filled in through the veil, so that no reader of theirs has to know of it."""
    calls = {call.key: call for call in run.calls.all()}
    reviews = iter(run.reviews.all())
    for entry in queries.entries(run, types=("run.started", "call.reserved", "review", "run.ended")):
        match event := entry.event:
            case events.RunStarted() if run.hired_by_id:
                Run.objects.filter(pk=run.pk).update(goal=event.goal)
            case events.CallReserved():
                calls[event.call].title, calls[event.call].role = event.title, event.role
            case events.Reviewed():
                review = next(reviews)
                review.step, review.title, review.reviewer = event.step, event.title, event.reviewer
                review.reasons = [printable(reason) for reason in event.reasons]
                review.save()
            case events.RunEnded():
                run.detail = printable(event.detail)
                run.save(update_fields=["detail"])
    Call.objects.bulk_update(calls.values(), ["title", "role"], batch_size=500)
