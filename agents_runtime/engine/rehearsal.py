"""A run that leaves no trace. `preflight` holds one as far as the first call, and `dry_run` to the end."""

from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from agents_runtime.core.errors import EndRun
from agents_runtime.core.journal import Entry
from agents_runtime.core.model import Completion, ModelSpec, Prompt
from agents_runtime.core.outcome import StopReason
from agents_runtime.engine.order import Order
from agents_runtime.engine.run import take_steps
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import MAX_TOTAL_BYTES, reference

MAX_BLOB_BYTES = 2 * MAX_TOTAL_BYTES


class CutShort(EndRun):
    """A limit of the rehearsal's, which says nothing against the team. No step can catch this reason."""

    def __init__(self, detail: str) -> None:
        super().__init__(StopReason.STOPPED, detail)


@dataclass(frozen=True)
class Uncallable:
    spec: ModelSpec

    def slot(self) -> AbstractAsyncContextManager[object]:
        raise AssertionError("a rehearsal can reserve nothing")

    async def stream(self, prompt: Prompt, *, max_output_tokens: int, on_text: Callable[[str], None]) -> Completion:
        raise AssertionError("a rehearsal can reserve nothing")


class Scratch:
    """The journal and blobs of a rehearsal. It runs in a web request, so they are bounded."""

    def __init__(self, contents: Iterable[bytes], *, max_entries: int) -> None:
        self.entries: list[Entry] = []
        self._blobs = {reference(content).digest: content for content in contents}
        self._max_entries = max_entries
        self._bytes_left = MAX_BLOB_BYTES

    async def load(self) -> list[Entry]:
        return list(self.entries)

    async def append(self, entry: Entry) -> None:
        if len(self.entries) >= self._max_entries:
            raise CutShort(f"It reached {self._max_entries:,} events.")
        self.entries.append(entry)

    async def put(self, digest: str, content: bytes) -> None:
        self._bytes_left -= 0 if digest in self._blobs else len(content)
        if self._bytes_left < 0:
            raise CutShort("It wrote too much to keep in memory.")
        self._blobs[digest] = content

    async def get(self, digest: str) -> bytes:
        if digest not in self._blobs:
            raise CutShort("It needs a file that the rehearsal does not have.")
        return self._blobs[digest]


async def rehearse(order: Order, scope: Scope) -> EndRun | None:
    """Takes the team's steps, with no verdict. Returns what first ended them, if anything did."""
    try:
        await take_steps(order, scope)
    except EndRun as ending:
        return scope.world.halt.cause or ending
    return None
