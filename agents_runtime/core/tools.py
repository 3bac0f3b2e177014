"""What the engine needs from a tool, and what a buyer lets a team do with it."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict

from agents_runtime.core.model import JsonSchema
from agents_runtime.core.outbound import Outbound, nowhere
from agents_runtime.core.sandbox import Sandbox

Arguments = Mapping[str, Any]


@dataclass(frozen=True)
class ToolUse:
    arguments: Arguments  # they fit the tool's parameters
    files: Mapping[str, bytes]
    sandbox: Sandbox
    outbound: Outbound  # reaches only the hosts that the buyer has granted


@dataclass(frozen=True)
class ToolResult:
    output: str
    ok: bool = True
    changes: Mapping[str, bytes | None] = field(default_factory=dict)  # to the files; None removes one


@dataclass(frozen=True)
class Tool:
    """`run` may raise Unreachable or BadInput, which the model is told, or Unavailable, which ends the run."""

    name: str
    description: str
    parameters: JsonSchema
    run: Callable[[ToolUse], Awaitable[ToolResult]]
    is_outside: bool = False  # it reaches beyond the run's files and sandbox, so the buyer must grant it
    acts: Callable[[Arguments], bool] = lambda _: False  # this use changes something outside, so it is approved first
    price_micros: int = 0  # of one use that succeeds
    hosts: Sequence[str] | None = None  # approved for this tool alone, in place of the run's

    def is_among(self, names: Collection[str]) -> bool:
        """`server.tool` is also named by `server`."""
        return self.name in names or self.name.partition(".")[0] in names


@dataclass(frozen=True)
class Toolbox:
    """The tools of one buyer on one machine."""

    ready: Mapping[str, Tool] = field(default_factory=dict)
    missing: Mapping[str, str] = field(default_factory=dict)  # name -> what the operator must do to have it
    reach: Callable[[Sequence[str]], Outbound] = lambda _: nowhere

    def named(self, name: str) -> list[Tool]:
        return [tool for tool in self.ready.values() if tool.is_among([name])]


class Grants(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    tools: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    unasked: tuple[str, ...] = ()  # tools whose acts need no approval
