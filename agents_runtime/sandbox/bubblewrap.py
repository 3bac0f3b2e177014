"""The Sandbox that the engine uses: a bounded number of jails, each on a thread."""

import asyncio
import os
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.sandbox import Command, CommandResult, Offer
from agents_runtime.core.slots import Slots
from agents_runtime.sandbox import channel, equipment, jail
from agents_runtime.workspace.folder import File


class Bubblewrap:
    def __init__(self, *, slots: int | None = None) -> None:
        equipment.offer()  # a malformed allow-list is refused now, not in the middle of a run
        count = slots or 2 * len(os.sched_getaffinity(0))
        self._slots, self._threads = Slots(count), ThreadPoolExecutor(count, thread_name_prefix="sandbox")

    @property
    def offer(self) -> Offer:
        return equipment.offer()

    async def run(self, command: Command, files: Mapping[str, bytes]) -> CommandResult:
        if command.outbound is None:
            return await self._in_a_slot(command, files)
        return await channel.answering(command.outbound, command.limits, partial(self._in_a_slot, command, files))

    async def _in_a_slot(
        self, command: Command, files: Mapping[str, bytes], on_channel: jail.OnChannel | None = None
    ) -> CommandResult:
        cancelled = threading.Event()
        try:
            async with self._slots:
                copies = {path: File.of(content) for path, content in files.items()}
                return await asyncio.wrap_future(self._threads.submit(_run, command, copies, cancelled, on_channel))
        finally:
            cancelled.set()


def require_sandbox() -> None:
    """Makes one sandbox, installing what it needs. Raises Unavailable, with the remedy, if that cannot be done."""
    equipment.offer()
    result = _run(Command(("true",)), {}, threading.Event())
    if not result.passed:
        raise Unavailable(f"The sandbox cannot run its own tools ({result.report()}). {jail.REMEDY}")


def _run(
    command: Command, files: Mapping[str, File], cancelled: threading.Event, on_channel: jail.OnChannel | None = None
) -> CommandResult:
    with equipment.run(command, files, cancelled, on_channel) as (result, _):
        return result
