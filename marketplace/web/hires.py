"""The teams and people that a run has hired, as its pages show them."""

from collections.abc import Iterator
from dataclasses import dataclass

from agents_runtime.core.events import WagePaid
from marketplace.runs import inbox, queries
from marketplace.runs.models import Run


@dataclass(frozen=True)
class Row:
    run: Run
    hired: list["Row"]
    doing: str
    is_asking: bool

    @property
    def cost_micros(self) -> int:
        return self.run.paid_micros if self.run.ended_at else self.run.spent_micros


def rows(run: Run) -> list[Row]:
    return list(_rows(run)) if run.version.team.openings else []


def wages(run: Run) -> list[WagePaid]:
    moments = queries.moments(run, types=["wage.paid"]) if run.hired_micros else []
    return [each.event for each in moments if isinstance(each.event, WagePaid)]


def doing(run: Run) -> str:
    """Its latest call that is under way."""
    call = None if run.ended_at else run.calls.filter(outcome="").last()
    return f"{call.role} is working on: {call.title}" if call else ""


def _rows(employer: Run) -> Iterator[Row]:
    for run in employer.hires.select_related("version__listing").order_by("created_at"):
        yield Row(run, list(_rows(run)), doing(run), is_asking=not run.ended_at and inbox.open_in(run).exists())
