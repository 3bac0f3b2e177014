"""What a run was asked to do, read back from its journal."""

from agents_runtime.engine.order import Order
from agents_runtime.verify.acceptance import NO_CHECKS, Acceptance
from marketplace.runs import queries
from marketplace.runs.models import Run


def order_of(run: Run) -> Order:
    team = run.version.team
    team = team.model_copy(update={"inputs": {}}) if run.is_expired else team  # it no longer has the required ones
    return Order.from_opening(queries.entries(run, types=["run.started"])[0], team)


def sealed_checks_of(run: Run) -> Acceptance:
    """Only for the engine."""
    return run.sealed.acceptance if run.sealed else NO_CHECKS


def first_attempt(run: Run) -> Run:
    """The launch or the change that this run continues or was forked from, however far back."""
    while earlier := run.continues or (run.parent if run.forked_at else None):
        run = earlier
    return run
