"""A batch kept in a folder: what it was begun with, and a run's folder for each team and case."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, ValidationError

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import Hired
from agents_runtime.core.journal import Entry
from agents_runtime.engine import history
from agents_runtime.engine.order import Order
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.evals.attempts import INTERRUPTIONS, Result
from agents_runtime.evals.suite import Case
from agents_runtime.template import Team

FORMAT = 1

Stored = TypeVar("Stored", bound=BaseModel)


class Conditions(BaseModel):
    """Results can be added up, or compared, only if these are the same."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int = FORMAT
    suite: str  # its digest
    model: str
    case_cap_micros: int
    inputs: dict[str, str] = {}
    every: int = 1  # only of a suite with a series, whose cases learn from whichever were taken before them


class Progress(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    seconds: float = 0
    result: Result | None = None


class CaseFolder(RunFolder):
    def __init__(self, path: Path) -> None:
        super().__init__(path, lambda _: None)
        self._progress = path / ".agentstore" / "case.json"

    @property
    def spent_micros(self) -> int:
        return sum(map(history.used_micros, self.journals()))

    def journals_of_hires(self) -> list[list[Entry]]:
        happened = (entry.event for journal in self.journals() for entry in journal)
        hires = dict.fromkeys(event.hire for event in happened if isinstance(event, Hired))
        return [self.of_hire(hire).entries() for hire in hires]

    def left_of(self, cap_micros: int) -> int:
        return max(0, cap_micros - self.spent_micros)

    def take_up(self, order: Order) -> Order:
        """The order to advance. An interrupted run is continued, with what is left of the cap."""
        ended = history.ending(entries := self.entries())
        if not entries or (ended and ended.stop_reason in INTERRUPTIONS):
            opening = replace(order, cap_micros=self.left_of(order.cap_micros)).opening()
            self.start([opening, *history.carry_over(entries)])
        return Order.from_opening(self.entries()[0], order.team)

    def progress(self) -> Progress:
        return read_stored(Progress, self._progress) or Progress()

    def note(self, progress: Progress) -> None:
        write_stored(progress, self._progress)


class BatchFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def opened(self, conditions: Conditions) -> Iterator[None]:
        record, lock = self.path / "batch.json", FileLock(self.path / ".lock", timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not record.exists() and any(each.name != ".lock" for each in self.path.iterdir()):
                raise BadInput(f"{self.path} holds other files. Choose a new or empty folder.")
            lock.acquire()
        except Timeout as error:
            raise BadInput(f"Another batch is using {self.path}. Wait for it, or choose another folder.") from error
        except OSError as error:
            raise BadInput(f"{self.path} cannot hold a batch: {error.strerror}. Choose another folder.") from error
        try:
            self._require_same(read_stored(Conditions, record) or conditions, conditions)
            write_stored(conditions, record)
            yield
        finally:
            lock.release()

    def _require_same(self, begun: Conditions, now: Conditions) -> None:
        if begun.format > FORMAT:
            raise BadInput(f"{self.path} was written by a newer AgentStore. Upgrade to resume it.")
        names = {
            "suite": "suite",
            "model": "model",
            "case_cap_micros": "--case-cap",
            "inputs": "--input",
            "every": "--every",
        }
        for field, words in names.items():
            if getattr(begun, field) != getattr(now, field):
                raise BadInput(f"The batch in {self.path} began with another {words}. Choose another folder.")

    def of_team(self, team: Team) -> Path:
        """A team whose file has changed is another team."""
        return self.path / _named(team.name, team.text)

    def of_case(self, team: Team, case: Case) -> CaseFolder:
        return CaseFolder(self.of_team(team) / _named(case.id, case.id))

    def of_judge(self, team: Team, case: Case) -> CaseFolder:
        """Beside the case's own folder, since it holds the rubric."""
        return CaseFolder(self.of_team(team) / f"{_named(case.id, case.id)}.judge")

    def room_of(self, team: Team, case: Case) -> Path:
        """For the skills and memory of the case's series, or else of the case alone."""
        label = case.series or case.id
        return self.of_team(team) / ".kept" / _named(label, f"{bool(case.series)}{label}")

    def spent_micros(self) -> int:
        return sum(CaseFolder(each.parent).spent_micros for each in self.path.glob("*/*/.agentstore"))


def _named(label: str, identity: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9]+", "-", label).strip("-") or "case"
    return f"{plain}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


def read_stored(kind: type[Stored], path: Path) -> Stored | None:
    try:
        return kind.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise BadInput(f"{path} is damaged. Delete it, or choose another folder.") from error


def write_stored(record: BaseModel, path: Path) -> None:
    (partial := path.with_suffix(".partial")).write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
    partial.replace(path)
