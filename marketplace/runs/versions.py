"""Every version that a run's files have had: who wrote it, and what the team's reviews and checks made of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from agents_runtime.core import events
from agents_runtime.core.events import FileRef
from agents_runtime.core.keys import is_within
from marketplace.runs import queries
from marketplace.runs.models import Run
from marketplace.runs.queries import Moment

_TYPES = (
    *("run.started", "step.started", "step.finished", "call.reserved", "call.reused"),
    *("file.written", "review", "check", "run.ended"),
)

Origin = Literal["given", "written", "restored"]


@dataclass(frozen=True)
class FileVersion:
    path: str
    number: int  # from 1, for each path
    file: FileRef | None  # None: the file was taken away
    previous: FileRef | None
    origin: Origin
    seq: int
    at: datetime
    step: str
    title: str
    role: str  # empty if no model had a part in it
    judgements: list[Moment] = field(default_factory=list)  # reviews and checks


def of(run: Run) -> list[FileVersion]:
    return [] if run.is_veiled else trace(queries.moments(run, types=_TYPES))


def trace(moments: Iterable[Moment]) -> list[FileVersion]:
    """In the order of the journal. Once the run has ended, each path's last version is the delivered one."""
    tracer = _Tracer()
    for moment in moments:
        tracer.follow(moment)
    return tracer.versions


def by_path(versions: Iterable[FileVersion]) -> dict[str, list[FileVersion]]:
    histories: dict[str, list[FileVersion]] = {}
    for version in versions:
        histories.setdefault(version.path, []).append(version)
    return dict(sorted(histories.items()))


class _Tracer:
    """The journal records no rollback. It shows when a step ends with other files than were last written."""

    def __init__(self) -> None:
        self.versions: list[FileVersion] = []
        self._latest: dict[str, FileVersion] = {}
        self._settled: dict[str, FileRef | None] = {}  # the files after the last top-level step
        self._titles: dict[str, str] = {}
        self._speakers: dict[str, str] = {}  # by step
        self._finished_speakers: list[tuple[str, str]] = []  # step and role
        self._last_words: dict[str, list[Moment]] = {}  # by step: the judgements of the files that it will end with

    def follow(self, moment: Moment) -> None:
        match event := moment.event:
            case events.RunStarted():
                self._settled = dict(event.files)
                for path, file in event.files.items():
                    self._add(moment, path, file, "given", "", "Starting files")
            case events.StepStarted():
                self._titles[event.step] = event.title
            case events.CallReserved() | events.CallReused() if ":review" not in moment.key:
                self._speakers[event.step] = event.role
            case events.FileWritten():
                title = self._title(event.step)
                self._add(moment, event.path, event.file, "written", event.step, title, self._author(event.step))
            case events.Reviewed() | events.Checked():
                self._judge(moment, event)
            case events.StepFinished():
                self._finish(moment, event)
            case events.RunEnded():
                self._restore(moment, dict.fromkeys(self._latest) | event.files, "", "End of the run")

    def _judge(self, moment: Moment, event: events.Reviewed | events.Checked) -> None:
        """Only what the round itself wrote is sure to have been there: earlier work may have been rolled back."""
        round_key = event.step if event.round == 1 else f"{event.step}@{event.round}"
        judged = [version for version in self._latest.values() if is_within(version.step, round_key)]
        for version in judged:
            version.judgements.append(moment)
        has_passed = event.passed if isinstance(event, events.Checked) else event.verdict == "approved"
        earlier = self._last_words.get(event.step, [])
        self._last_words[event.step] = [*earlier, moment] if has_passed else []

    def _finish(self, moment: Moment, event: events.StepFinished) -> None:
        if event.step in self._speakers:
            self._finished_speakers.append((event.step, self._speakers[event.step]))
        files = event.changed
        if "/" not in event.step:  # nothing runs beside a top-level step, so all the files are known
            self._settled |= event.changed
            files = dict.fromkeys(self._latest) | self._settled
        self._restore(moment, files, event.step, self._title(event.step))
        for judgement in self._last_words.pop(event.step, []):
            for path in event.changed.keys() & self._latest.keys():
                if judgement not in self._latest[path].judgements:
                    self._latest[path].judgements.append(judgement)

    def _restore(self, moment: Moment, files: Mapping[str, FileRef | None], step: str, title: str) -> None:
        for path, file in files.items():
            if file != self._file(path):
                self._add(moment, path, file, "restored", step, title)

    def _add(
        self, moment: Moment, path: str, file: FileRef | None, origin: Origin, step: str, title: str, role: str = ""
    ) -> None:
        number = self._latest[path].number + 1 if path in self._latest else 1
        version = FileVersion(path, number, file, self._file(path), origin, moment.seq, moment.at, step, title, role)
        self.versions.append(version)
        self._latest[path] = version

    def _file(self, path: str) -> FileRef | None:
        return self._latest[path].file if path in self._latest else None

    def _title(self, step: str) -> str:
        own, _, round_number = step.rpartition("@")
        if round_number.isdigit() and own in self._titles:
            return f"{self._titles[own]}, round {round_number}"
        return self._titles.get(step, step)

    def _author(self, step: str) -> str:
        """A file that a template filled in is the work of whoever last spoke in the same group of steps."""
        group = step.rpartition("/")[0]
        nearby = (role for key, role in reversed(self._finished_speakers) if group and is_within(key, group))
        return self._speakers.get(step) or next(nearby, "")
