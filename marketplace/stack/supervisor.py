"""Starts child processes, restarts those that die, and ends them all."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from agents_runtime.core.errors import Unavailable
from agents_runtime.programs.tether import tethered

POLL_INTERVAL_S = 0.05
START_TIMEOUT_S = 120
STOP_TIMEOUT_S = 8
MAX_QUICK_DEATHS = 8
HEALTHY_AFTER_S = 20
MAX_LOG_BYTES = 10 * 1024 * 1024


@dataclass(frozen=True)
class Service:
    name: str
    argv: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict)
    stop_signal: signal.Signals = signal.SIGTERM
    not_root: bool = False
    pass_fds: Sequence[int] = ()
    drain_s: float = 0  # that it may take to stop, beyond the usual
    is_foundation: bool = False  # others use it as they shut down, so it is ended after them


class _Child:
    def __init__(self, service: Service, log: Path) -> None:
        self.service = service
        self.log = log
        self.quick_deaths = 0
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        service = self.service
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                tethered(service.argv, on_orphaned=service.stop_signal, not_root=service.not_root),
                env=service.environment,
                cwd=self.log.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=service.pass_fds,
                start_new_session=True,  # so Ctrl-C reaches only the supervisor, which knows the order to stop in
            )
        self.started_at, self.restart_at = time.monotonic(), None

    def kill_group(self) -> None:
        if self.restart_at is None:  # otherwise it was done when the child died, and the id may be another's by now
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def trim_log(self) -> None:
        with suppress(OSError):
            if self.log.stat().st_size > MAX_LOG_BYTES:
                shutil.copyfile(self.log, self.log.with_suffix(".old.log"))
                os.truncate(self.log, 0)

    def last_words(self) -> str:
        lines = self.log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        return "\n".join([f"The end of {self.log}:", *(f"  {line}" for line in lines[-8:])])


class Supervisor:
    """For the main thread only: children are tethered to the thread that starts them."""

    def __init__(self, logs: Path, say: Callable[[str], None]) -> None:
        self._logs = logs
        self._say = say
        self._children: dict[str, _Child] = {}

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        for is_foundation in (False, True):
            group = [child for child in self._children.values() if child.service.is_foundation == is_foundation]
            for child in group:
                child.process.send_signal(child.service.stop_signal)
            deadline = time.monotonic() + STOP_TIMEOUT_S
            for child in group:
                with suppress(subprocess.TimeoutExpired):
                    child.process.wait(max(0, deadline + child.service.drain_s - time.monotonic()))
                child.kill_group()

    def start(self, service: Service) -> None:
        self._children[service.name] = _Child(service, self._logs / f"{service.name}.log")

    def process_of(self, name: str) -> subprocess.Popen[bytes]:
        return self._children[name].process

    def wait_until(self, is_ready: Callable[[], bool], *, what: str) -> None:
        deadline = time.monotonic() + START_TIMEOUT_S
        while not is_ready():
            if time.monotonic() > deadline:
                raise Unavailable(f"{what} was not ready after {START_TIMEOUT_S} s. See the logs in {self._logs}.")
            self.tend()
            time.sleep(POLL_INTERVAL_S)

    def tend(self) -> None:
        for child in self._children.values():
            child.trim_log()
            if child.restart_at is None and child.process.poll() is not None:
                self._plan_restart(child)
            elif child.restart_at is not None and time.monotonic() >= child.restart_at:
                child.start()

    def _plan_restart(self, child: _Child) -> None:
        child.kill_group()
        was_quick = time.monotonic() - child.started_at < HEALTHY_AFTER_S
        child.quick_deaths = child.quick_deaths + 1 if was_quick else 1
        child.restart_at = time.monotonic() + min(0.1 * 2**child.quick_deaths, 5)
        if child.quick_deaths > MAX_QUICK_DEATHS:
            raise Unavailable(f"The {child.service.name} process keeps dying. {child.last_words()}")
        self._say(f"The {child.service.name} process ended (status {child.process.returncode}). Restarting it.")
