"""Who is using a data folder. The kernel drops these locks when their holder dies, however it dies."""

import fcntl
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from agents_runtime.core.errors import Unavailable
from marketplace.stack.layout import Layout

WAIT_S = 180


@contextmanager
def as_the_only_store(layout: Layout) -> Iterator[Callable[[str], None]]:
    """Yields a function that announces the store's address, once it is ready, to other commands."""
    with _path(layout).open("a+") as file:
        # A few tries, because a command that is only looking holds the lock for an instant.
        if not any(_try_lock(file, fcntl.LOCK_EX, after_s=wait_s) for wait_s in (0, 0.05, 0.2)):
            where = running_store(layout) or "an address that it is about to print"
            raise Unavailable(
                f"AgentStore is already running on {layout.home}, at {where}. Use that one, stop it with Ctrl-C, "
                "or set AGENTSTORE_HOME to another folder for a second store."
            )
        file.truncate(0)
        try:
            yield lambda address: print(address, file=file, flush=True)
        finally:
            file.truncate(0)


def running_store(layout: Layout) -> str | None:
    """The address of the store that is up and ready on this data folder."""
    with _path(layout).open("a+") as file:
        file.seek(0)
        return None if _try_lock(file, fcntl.LOCK_SH) else file.read().strip() or None


@contextmanager
def owning_services(layout: Layout, *, unless: Callable[[], object] = lambda: False) -> Iterator[bool]:
    """Waits for the right to start the embedded services. Yields False if `unless` comes true first."""
    lock = FileLock(layout.home / "services.lock")
    deadline = time.monotonic() + WAIT_S
    while not lock.is_locked:
        if unless():
            yield False
            return
        try:
            lock.acquire(timeout=0.1)
        except Timeout as error:
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"Another agentstore command has been using {layout.home} for {WAIT_S} s. End it."
                ) from error
    try:
        layout.open_sockets()
        try:
            yield True
        finally:
            shutil.rmtree(layout.sockets, ignore_errors=True)
    finally:
        lock.release()


def _path(layout: Layout) -> Path:
    return layout.home / "up.lock"


def _try_lock(file: IO[str], kind: int, *, after_s: float = 0) -> bool:
    time.sleep(after_s)
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
