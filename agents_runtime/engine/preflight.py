"""Refuses, before any money moves, an order that could not make its first call."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from typing import NoReturn

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput, EndRun, Unavailable
from agents_runtime.core.journal import Entry
from agents_runtime.core.model import HIDDEN_PROMPT_TOKENS, Completion, ModelSpec, Prompt
from agents_runtime.core.money import format_usd
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.sandbox import Command, CommandResult, Offer
from agents_runtime.core.tools import Toolbox
from agents_runtime.effects.budget import Budget, CapReached
from agents_runtime.effects.halt import Halt
from agents_runtime.effects.recorder import Recorder
from agents_runtime.engine import closed
from agents_runtime.engine.order import Means, Order
from agents_runtime.engine.questions import require_seats
from agents_runtime.engine.run import root_scope, take_steps

REHEARSAL_ENTRIES = 20


async def preflight(
    order: Order,
    specs: Mapping[str, ModelSpec],
    carried: Sequence[Entry] = (),
    files: Mapping[str, bytes] | None = None,
    toolbox: Toolbox | None = None,
) -> None:
    """Rehearses the run with no money as far as its first new call, which tells exactly what that call needs.

    `files` is the content of `order.terms.files`.
    """
    if order.cap_micros <= 0:
        raise BadInput("The cap must be more than zero.")
    toolbox = toolbox or Toolbox()
    require_seats(order)
    order.team.require(order.terms.grants, toolbox)
    inert = {name: replace(tool, run=_end_rehearsal) for name, tool in toolbox.ready.items()}
    nowhere = _Nowhere({order.terms.files[path].digest: content for path, content in (files or {}).items()})
    models = {name: _Uncallable(spec) for name, spec in specs.items()}
    means = Means(models, nowhere, nowhere, nowhere, belongings=Belongings(Toolbox(inert), nowhere, nowhere))
    scope = root_scope(order, means, Recorder(nowhere, carried), Budget(cap_micros=-1), Halt())
    try:
        await take_steps(order, scope)
    except EndRun as ending:
        cause = scope.world.halt.cause or ending
        needed_micros = cause.needed_micros if isinstance(cause, CapReached) else _cheapest_call(order, specs)
        if needed_micros > order.cap_micros:
            raise BadInput(
                f"A cap of {format_usd(order.cap_micros)} is too small for one model call. "
                f"The first call alone needs {format_usd(needed_micros)} set aside."
            ) from ending
        if cause.reason in (StopReason.CONTEXT_OVERFLOW, StopReason.TEMPLATE_ERROR, StopReason.GAVE_UP):
            raise BadInput(closed.detail(order, cause)) from ending


def _cheapest_call(order: Order, specs: Mapping[str, ModelSpec]) -> int:
    """For when the rehearsal ends before any call, as it does at a sandbox command."""
    roles = [order.team.roles[name] for step in order.team.walk() for name in step.speakers if name not in order.people]
    prices = [(specs.get(role.prefers or "") or specs[role.model]).price for role in roles if not role.replies]
    return min(
        (each.worst_case_micros(prompt_tokens=HIDDEN_PROMPT_TOKENS, output_tokens=1) for each in prices), default=0
    )


async def _end_rehearsal(*_: object, **__: object) -> NoReturn:
    raise EndRun(StopReason.LIMIT_REACHED, "The rehearsal is over.")


@dataclass(frozen=True)
class _Uncallable:
    spec: ModelSpec

    def slot(self) -> AbstractAsyncContextManager[object]:
        raise AssertionError("a rehearsal can reserve nothing")

    async def stream(self, prompt: Prompt, *, max_output_tokens: int, on_text: Callable[[str], None]) -> Completion:
        raise AssertionError("a rehearsal can reserve nothing")


class _Nowhere:
    """The journal, blobs, sandbox, memory and skills of a rehearsal. It runs in a web request, so it is kept short."""

    offer = Offer()
    keep = recall = latest = add = staticmethod(_end_rehearsal)

    def __init__(self, blobs: Mapping[str, bytes]) -> None:
        self._blobs = blobs
        self._entries = 0

    async def load(self) -> list[Entry]:
        return []

    async def append(self, entry: Entry) -> None:
        self._entries += 1
        if self._entries > REHEARSAL_ENTRIES:
            await _end_rehearsal()

    async def put(self, digest: str, content: bytes) -> None:
        return

    async def get(self, digest: str) -> bytes:
        return self._blobs[digest] if digest in self._blobs else await _end_rehearsal()

    async def run(self, command: Command, files: Mapping[str, bytes]) -> CommandResult:
        raise Unavailable("A rehearsal runs no code.")
