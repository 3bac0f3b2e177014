"""The two runs of a race, as its page sets them side by side. All of it is read through the veil."""

import json
from dataclasses import dataclass

from agents_runtime.core.outcome import Status
from marketplace.races import queries
from marketplace.races.models import Race
from marketplace.runs import inbox
from marketplace.runs import queries as runs
from marketplace.runs.models import Run
from marketplace.web import hires, outline, verdicts
from marketplace.web.viewing import Viewing

CheckName = tuple[str, str]  # its title and its command


@dataclass(frozen=True)
class Lane:
    name: str
    run: Run
    stages: list[tuple[outline.Stage, str]]  # the outermost, each with a state that `stages.css` knows
    doing: str
    is_asking: bool
    call_count: int
    file_count: int
    checks: dict[CheckName, bool]  # the buyer's, and whether each passed

    @property
    def time(self) -> str:
        minutes, seconds = divmod(queries.seconds_taken(self.run), 60)
        return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def lanes(race: Race) -> list[Lane]:
    names = queries.names_of(run.version for run in race.runs)
    return [_lane(name, run) for name, run in zip(names, race.runs, strict=True)]


def check_rows(both: list[Lane]) -> list[tuple[str, str, list[tuple[Run, bool | None]]]]:
    """A title, a command, and whether each run passed it: None for one that has not come to it."""
    names = dict.fromkeys(name for lane in both for name in lane.checks)
    return [(*name, [(lane.run, lane.checks.get(name)) for lane in both]) for name in names]


def _lane(name: str, run: Run) -> Lane:
    return Lane(
        name=name,
        run=run,
        stages=_progress(run),
        doing=hires.doing(run),
        is_asking=not run.ended_at and inbox.open_in(run).exists(),
        call_count=run.calls.count(),
        file_count=len(runs.files(run)) if run.ended_at else 0,
        checks=_buyers_checks(run),
    )


def _buyers_checks(run: Run) -> dict[CheckName, bool]:
    panel = verdicts.panel(Viewing(run))
    checks = [each.check for each in panel.evidence if each.is_buyers] if panel else []
    return {(check.title.replace("Acceptance", "Your", 1), check.command): check.passed for check in checks}


def _progress(run: Run) -> list[tuple[outline.Stage, str]]:
    """A poll reads two entries for each stage, however long the journal is."""
    stages = outline.stages(run.version.team)
    keys = [key for stage in stages for key in (stage.id, f"{stage.id}:finished")]
    events = dict(run.entries.filter(key__in=keys).values_list("key", "event"))
    unfinished = "active" if not run.ended_at else "failed" if run.status == Status.FAILED else "cut"

    def state(step_id: str) -> str:
        if finished := events.get(f"{step_id}:finished"):
            return "skipped" if json.loads(finished).get("skipped") else "done"
        return unfinished if step_id in events else ""

    return [(stage, state(stage.id)) for stage in stages]
