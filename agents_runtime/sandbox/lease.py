"""A server kept running in a sandbox for as long as it is used.

It has no network. Each connection is one end of a socket pair, handed in by descriptor, so the host never connects to
an address that the sandbox could have replaced.
"""

import asyncio
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.sandbox import MIB, Command, SandboxLimits
from agents_runtime.core.text import printable
from agents_runtime.sandbox import equipment, jail, packages
from agents_runtime.workspace.folder import File

PORT = 8000  # on the sandbox's own loopback
_RELAY = Path(__file__).with_name("relay.py").read_text(encoding="utf-8")


@dataclass(frozen=True)
class LeaseLimits:
    start_s: float = 20
    idle_s: float = 600
    lifetime_s: float = 3600
    connections: int = 32  # at once
    output_bytes: int = 16 * MIB  # in all
    kept_output_bytes: int = 16 * 1024


@dataclass(frozen=True)
class Ending:
    reason: str
    is_fault: bool = False  # starting it again would probably end the same way


class Busy(Exception):
    """There is no room for this now. The message says which limit was met."""


class Lease:
    """Starts at once. Any thread may use it."""

    def __init__(self, argv: tuple[str, ...], files: Mapping[str, bytes], limits: LeaseLimits) -> None:
        self.limits = limits
        self.ending: Ending | None = None
        self.used_at = time.monotonic()
        self._lock = threading.Lock()
        self._connections = 0
        self._output = b""
        self._start_by = float("inf")
        self._started: Future[None] = Future()
        self._started.set_running_or_notify_cancel()  # so one waiter that gives up cannot cancel it for the others
        self._door, far_side = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._door.setblocking(False)
        # A sandbox dies with the thread that made it, so as a daemon it ends with this process, however that ends.
        self._thread = threading.Thread(target=self._hold, args=(argv, files, far_side), name="lease", daemon=True)
        self._thread.start()

    @property
    def is_listening(self) -> bool:
        return self._started.done() and self.ending is None

    @property
    def is_gone(self) -> bool:
        """Whether the last of its processes has ended, which is a moment after `end`."""
        return not self._thread.is_alive()

    @property
    def output(self) -> str:
        """The end of what the server has printed."""
        return printable(self._output.decode(errors="replace"))

    def end(self, ending: Ending) -> None:
        with self._lock:
            self.ending = self.ending or ending

    async def started(self) -> None:
        """Returns once the server listens, or never will."""
        await asyncio.wrap_future(self._started)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Takes the place of one connection, and keeps the lease from being idle."""
        with self._lock:
            if self._connections >= self.limits.connections:
                raise Busy(f"The server is already answering {self.limits.connections} requests.")
            self._connections += 1
        try:
            yield
        finally:
            with self._lock:
                self.used_at = time.monotonic()
                self._connections -= 1

    def connect(self) -> socket.socket:
        """A connection to the server's port. Raises OSError if the sandbox is gone."""
        near, far = socket.socketpair()
        with near, far, self._lock:
            socket.send_fds(self._door, [b"?"], [far.fileno()])
            return near.dup()

    def _hold(self, argv: tuple[str, ...], files: Mapping[str, bytes], far_side: socket.socket) -> None:
        try:
            self.end(self._serve(argv, files, far_side))
        except (Unavailable, OSError) as error:
            self.end(Ending(f"It could not be started. {error}", is_fault=True))
        finally:
            self.end(Ending("It could not be started, by a fault of ours.", is_fault=True))
            with self._lock:
                self._door.close()
            far_side.close()
            if not self._started.done():
                self._started.set_result(None)

    def _serve(self, argv: tuple[str, ...], files: Mapping[str, bytes], far_side: socket.socket) -> Ending:
        limits = SandboxLimits(timeout_s=self.limits.lifetime_s, output_bytes=self.limits.output_bytes)
        command = Command(("python", "-I", "-S", "-c", _RELAY, str(PORT), *argv), limits=limits)
        contents = dict(files)
        toolchain = equipment.for_command(command, contents)
        copies = {path: File.of(content) for path, content in contents.items()}
        self._start_by = time.monotonic() + self.limits.start_s
        status, exceeded = jail.serve(
            toolchain, command, copies, stdin=far_side, output=self._keep, should_end=self._should_end
        )
        if exceeded == "time":
            return Ending("It reached the longest time that a server may run.")
        if exceeded:
            return Ending(f"It passed the limit on {exceeded}.", is_fault=True)
        return Ending(f"It exited with status {status}. {packages.shortfall(contents)}".rstrip(), is_fault=True)

    def _keep(self, chunk: bytes) -> None:
        self._output = (self._output + chunk)[-self.limits.kept_output_bytes :]

    def _should_end(self) -> bool:
        now = time.monotonic()
        if self._started.done():
            with self._lock:
                if not self._connections and now > self.used_at + self.limits.idle_s:
                    self.ending = self.ending or Ending("It was not being used.")
        elif self._has_announced_itself():
            self.used_at = now
            self._started.set_result(None)
        elif now > self._start_by:
            self.end(Ending(f"It did not listen on 127.0.0.1:$PORT within {self.limits.start_s:g} s.", is_fault=True))
        return self.ending is not None

    def _has_announced_itself(self) -> bool:
        with suppress(BlockingIOError):
            return self._door.recv(1) == b"!"
        return False
