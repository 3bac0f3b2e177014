"""Where a step stands while it runs: its place in the template, and the values and files that it can see."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import Notice
from agents_runtime.core.keys import is_within, position_of
from agents_runtime.core.outcome import StopReason
from agents_runtime.effects.world import World
from agents_runtime.steps.roles import Role
from agents_runtime.workspace.files import BadFile, Workspace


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
    def correction(self) -> str:
        """What the buyer has said about this step and those that hold it."""
        return "\n".join(text for position, text in self.corrections.items() if is_within(self.position, position))

    @property
    def visible(self) -> dict[str, Any]:
        """What a template may use."""
        return {**self.values, "files": _FilesAsText(self.workspace)}

    async def write(self, path: str, text: str) -> None:
        """The content is stored first, so that a delivery never lists a file that cannot be read."""
        written = self.workspace.snapshot()
        try:
            written.write(path, text.encode())
        except BadFile as error:
            raise EndRun(StopReason.LIMIT_REACHED, str(error)) from error
        await self.world.keep_file(key=f"{self.key}:file", step=self.key, path=path, content=written[path])
        self.workspace.restore(written)

    async def notify(self, topic: str, text: str) -> None:
        await self.world.recorder.record(f"{self.key}:{topic}", Notice(step=self.key, text=text))


class _FilesAsText(Mapping[str, str]):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __getitem__(self, path: str) -> str:
        return self._workspace[path].decode(errors="replace")

    def __iter__(self) -> Iterator[str]:
        return iter(self._workspace)

    def __len__(self) -> int:
        return len(self._workspace)
