"""What the coach may know of a failed case. It is read from the run's journal, where no hidden check ever is."""

from collections.abc import Callable

from pydantic import BaseModel, ConfigDict

from agents_runtime.core import events
from agents_runtime.core.text import clip, printable
from agents_runtime.engine import history
from agents_runtime.evals.attempts import Journals, Result
from agents_runtime.evals.improving import edits
from agents_runtime.sandbox.kit import project
from agents_runtime.template import Team

GOAL_CHARS = 600
WORK_CHARS = 900
OBJECTION_CHARS = 300


class Failure(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    goal: str
    work: str
    reason: str  # `Result.failure`
    objection: str = ""  # the last of the team's own checks
    steps: list[str] = []  # the ids of those that ran
    lines: list[str] = []  # those of `edits.plain_lines` that were sent


def failure_of(team: Team, result: Result, journals: Journals, read: Callable[[events.FileRef], bytes]) -> Failure:
    entries = [entry for journal in journals for entry in journal]
    started, ended = entries[0].event, history.ending(entries)
    assert isinstance(started, events.RunStarted)
    assert ended
    made = [path for path, file in ended.files.items() if started.files.get(path) != file]
    path = min(made, key=lambda path: (not project.is_program(path), path), default=None)
    said = [each for each in ended.outputs.values() if isinstance(each, str)]
    work = read(ended.files[path]).decode(errors="replace") if path else "".join(said[-1:])
    checks = [entry.event for entry in entries if isinstance(entry.event, events.Checked)]
    objections = [each.output for each in checks[-1:] if not each.passed]
    sent = "\n".join(text for entry in entries for text in entry.private.get("paragraphs", {}).values())
    return Failure(
        goal=_excerpt(started.goal, GOAL_CHARS),
        work=_excerpt(work, WORK_CHARS),
        reason=result.failure,
        objection=_excerpt("".join(objections), OBJECTION_CHARS),
        steps=sorted({entry.event.id for entry in entries if isinstance(entry.event, events.StepStarted)}),
        lines=sorted(line for line in edits.plain_lines(team) if line in sent),
    )


def _excerpt(text: str, max_chars: int) -> str:
    return printable(clip(text.strip(), max_chars))
