"""Where a step stands while it runs: its place in the template, and the values and files that it can see."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import Milestone, Notice, Said
from agents_runtime.core.keys import is_within, position_of
from agents_runtime.core.model import Model
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.tools import Grants
from agents_runtime.effects.world import World
from agents_runtime.steps.roles import Role
from agents_runtime.workspace.files import BadFile, Changes, Workspace

BUYER = "buyer"  # in `people`; anyone else is a guest


@dataclass(frozen=True)
class Revision:
    """Why work was sent back. `afresh` means that revising has stalled, so the last draft should be set aside."""

    feedback: str
    afresh: bool
    changed: list[bool] = field(default_factory=list)  # from each role that was asked: whether its answer differs

    @property
    def changed_nothing(self) -> bool:
        return bool(self.changed) and not any(self.changed)


@dataclass(frozen=True)
class Draft:
    reply: str
    output: Any
    number: int


@dataclass(frozen=True)
class Scope:
    world: World
    roles: Mapping[str, Role]
    values: dict[str, Any]
    workspace: Workspace
    key: str = ""  # unique in the journal, such as `code[2]/write@1`
    title: str = ""
    revision: Revision | None = None
    drafts: dict[str, Draft] = field(default_factory=dict)  # the latest reply at each position
    corrections: Mapping[str, str] = field(default_factory=dict)  # from the buyer, by position
    attended: bool = False  # whether the buyer will answer questions
    people: Mapping[str, str] = field(default_factory=dict)  # role -> the person who plays it
    grants: Grants = field(default_factory=Grants)

    def enter(self, step_id: str) -> "Scope":
        return replace(self, key=f"{self.key}/{step_id}" if self.key else step_id)

    def item(self, index: int, values: Mapping[str, Any]) -> "Scope":
        return replace(self, key=f"{self.key}[{index}]", values={**self.values, **values})

    def round(self, number: int, revision: Revision | None) -> "Scope":
        return replace(self, key=f"{self.key}@{number}", revision=revision)

    def branch(self) -> "Scope":
        return replace(self, values=dict(self.values), workspace=self.workspace.snapshot())

    @property
    def position(self) -> str:
        return position_of(self.key)

    @property
    def is_closed(self) -> bool:
        return self.world.recorder.is_closed

    @property
    def correction(self) -> str:
        """What the buyer has said about this step and those that hold it."""
        return "\n".join(text for position, text in self.corrections.items() if is_within(self.position, position))

    @property
    def visible(self) -> dict[str, Any]:
        """What a template may use."""
        return {**self.values, "files": _FilesAsText(self.workspace)}

    def model_of(self, role: str) -> Model:
        models, wanted = self.world.models, self.roles[role]
        return models.get(wanted.prefers or "") or models[wanted.model]

    async def write(self, path: str, text: str) -> None:
        """The content is stored first, so that a delivery never lists a file that cannot be read."""
        written = self.workspace.snapshot()
        try:
            written.write(path, text.encode())
        except BadFile as error:
            raise EndRun(StopReason.LIMIT_REACHED, str(error)) from error
        await self.world.keep_file(key=f"{self.key}:file", step=self.key, path=path, content=written[path])
        self.workspace.restore(written)

    async def save(self, topic: str, changes: Changes) -> None:
        """Like `write`, for any number of files, whose paths are already clean."""
        saved = self.workspace.snapshot()
        try:
            saved.apply(changes)
        except BadFile as error:
            raise EndRun(StopReason.LIMIT_REACHED, str(error)) from error
        for number, (path, content) in enumerate(sorted(changes.items())):
            if content is not None:
                key = f"{self.key}:{topic}:file{number}"
                await self.world.keep_file(key=key, step=self.key, path=path, content=content)
        self.workspace.restore(saved)

    async def once(self, topic: str, effect: Callable[[], Awaitable[Any]]) -> Any:
        return await self.world.once(f"{self.key}:{topic}", self.key, effect)

    async def say(
        self, topic: str, role: str, text: str, to: Sequence[str] | None = None, *, is_open: bool = False
    ) -> None:
        said = Said(step=self.key, role=role, text=text, to=None if to is None else list(to))
        await self.world.recorder.record(f"{self.key}:{topic}", said, is_open=is_open)

    async def mark(self, topic: str, name: str, text: str, /, **data: Any) -> None:
        await self.world.recorder.record(
            f"{self.key}:{topic}", Milestone(step=self.key, name=name, text=text, data=data)
        )

    async def mark_openly(self, topic: str, name: str, text: str, /, **data: Any) -> None:
        """For a milestone that quotes nothing closed."""
        milestone = Milestone(step=self.key, name=name, text=text, data=data)
        await self.world.recorder.record(f"{self.key}:{topic}", milestone, is_open=True)

    async def notify(self, topic: str, text: str, *, is_open: bool = False) -> None:
        await self.world.recorder.record(f"{self.key}:{topic}", Notice(step=self.key, text=text), is_open=is_open)


class _FilesAsText(Mapping[str, str]):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __getitem__(self, path: str) -> str:
        return self._workspace[path].decode(errors="replace")

    def __iter__(self) -> Iterator[str]:
        return iter(self._workspace)

    def __len__(self) -> int:
        return len(self._workspace)
