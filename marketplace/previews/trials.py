"""Runs a command-line delivery once, in a fresh sandbox, with what a buyer typed."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agents_runtime.core.sandbox import Command, CommandResult, SandboxLimits
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.sandbox.lease import Busy
from marketplace.previews.deliveries import Delivery

PER_USER = 2
PER_PROCESS = 8
LIMITS = SandboxLimits(timeout_s=10, output_bytes=64 * 1024)

_sandbox = Bubblewrap(slots=PER_PROCESS)
_owners: list[int] = []  # of the trials under way
_lock = threading.Lock()


async def run(delivery: Delivery, arguments: Sequence[str], stdin: str) -> CommandResult:
    """Raises Busy rather than wait for a turn, and Unavailable if no sandbox can be made."""
    assert delivery.shape
    command = Command((*delivery.shape.argv, *arguments), stdin.encode(), LIMITS)
    with _turn(delivery.owner_id):
        return await _sandbox.run(command, await asyncio.to_thread(lambda: dict(delivery.files)))


@contextmanager
def _turn(owner_id: int) -> Iterator[None]:
    with _lock:
        if _owners.count(owner_id) >= PER_USER:
            raise Busy(f"You are already running {PER_USER} commands. Try again when one has ended.")
        if len(_owners) >= PER_PROCESS:
            raise Busy(f"The store is already running {PER_PROCESS} commands. Try again in a moment.")
        _owners.append(owner_id)
    try:
        yield
    finally:
        with _lock:
            _owners.remove(owner_id)
