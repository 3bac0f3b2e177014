"""One command in one sandbox, from start to finish. It blocks, so callers give it a thread."""

import fcntl
import json
import os
import selectors
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.sandbox import Command, CommandResult, Exceeded
from agents_runtime.sandbox.toolchain import Toolchain
from agents_runtime.sandbox.watch import Inside
from agents_runtime.workspace.folder import File, Folder

START_TIMEOUT_S = 30
WATCH_INTERVAL_S = 0.05
USER = 1000  # as the command sees itself
NOBODY = 65534  # who that is on the host when AgentStore runs as root

REMEDY = (
    "Generated code runs only under bubblewrap, which needs user namespaces. Allow them with "
    "`sudo sysctl user.max_user_namespaces=15000`; on Debian also `kernel.unprivileged_userns_clone=1`; on Ubuntu "
    "23.10 and later also `kernel.apparmor_restrict_unprivileged_userns=0`. In a container, see docker-compose.yml."
)
_ENTRY = Path(__file__).with_name("entry.py").read_text(encoding="utf-8")

Sink = Callable[[bytes], None]
OnChannel = Callable[[int], None]  # is lent the descriptor of a listening socket


@contextmanager
def run(
    toolchain: Toolchain,
    command: Command,
    files: Mapping[str, File],
    cancelled: threading.Event,
    on_channel: OnChannel | None = None,
) -> Iterator[tuple[CommandResult, Folder]]:
    """Yields the result and the workspace as the command left it. By then no process of the sandbox is alive."""
    with ExitStack() as cleanup:
        jail = _Jail(toolchain, command, cleanup)
        inside = jail.await_entry()
        workspace = jail.fill(inside, files)
        if on_channel and inside.channel is not None:
            on_channel(inside.channel)
        stdout, stderr = bytearray(), bytearray()
        status, exceeded = jail.supervise(inside, (stdout.extend, stderr.extend), cancelled.is_set)
        yield CommandResult(status, bytes(stdout), bytes(stderr), exceeded), workspace


def serve(
    toolchain: Toolchain,
    command: Command,
    files: Mapping[str, File],
    *,
    stdin: socket.socket,
    output: Sink,
    should_end: Callable[[], bool],
) -> tuple[int, Exceeded | None]:
    """For a command that lasts: its input is a socket, and its output is passed on as it comes."""
    with ExitStack() as cleanup:
        jail = _Jail(toolchain, command, cleanup, stdin)
        inside = jail.await_entry()
        jail.fill(inside, files)
        return jail.supervise(inside, (output, output), should_end)


class _Jail:
    def __init__(
        self, toolchain: Toolchain, command: Command, cleanup: ExitStack, stdin: socket.socket | None = None
    ) -> None:
        self.as_root = os.geteuid() == 0
        self._limits = command.limits
        self._cleanup = cleanup
        self._init: int | None = None  # a pidfd; when the namespace's first process dies, so do all the others

        with ExitStack() as theirs:
            self._control, control = self._channel(theirs)
            self._info, info = self._channel(theirs)
            self._mapped, mapped = self._channel(theirs)
            seccomp = _in_memory(toolchain.seccomp_filter, theirs)
            limits = self._limits
            entry = [control, USER, limits.memory_bytes, limits.processes, limits.disk_bytes, limits.open_files]
            entry.append(int(command.outbound is not None))
            argv = [
                *(toolchain.bwrap, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"),
                *("--hostname", "sandbox", "--seccomp", seccomp, "--info-fd", info),
                *self._identity(mapped),
                *toolchain.mounts,
                *self._scratch_mounts(),
                *("--", "/usr/bin/python3", "-I", "-S", "-Xutf8", "-c", _ENTRY, *entry, *command.argv),
            ]
            self._process = subprocess.Popen(
                list(map(str, argv)),
                env={},
                stdin=stdin.fileno() if stdin else _in_memory(command.stdin, theirs),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=(control, info, seccomp, mapped),
                start_new_session=True,
            )
        cleanup.enter_context(self._process)
        cleanup.callback(self._kill)
        self._outputs = [pipe.fileno() for pipe in (self._process.stdout, self._process.stderr) if pipe]

    def _identity(self, mapped: int) -> list[object]:
        # No process limit binds root, and root owns files that matter. So root maps a second user into the
        # namespace, and the entry program keeps just the rights it needs to become that user.
        if self.as_root:
            rights = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
            return ["--userns-block-fd", mapped, *rights]
        return ["--uid", USER, "--gid", USER]

    def _scratch_mounts(self) -> list[object]:
        mounts: list[object] = ["--proc", "/proc", "--dev", "/dev"]
        for path in ("/workspace", "/tmp", "/dev/shm"):
            mounts += ["--perms", "0777", "--size", self._limits.disk_bytes, "--tmpfs", path]
        return [*mounts, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/workspace"]

    def _channel(self, theirs: ExitStack) -> tuple[socket.socket, int]:
        near, far = socket.socketpair()
        near.settimeout(START_TIMEOUT_S)
        return self._cleanup.enter_context(near), theirs.enter_context(far).fileno()

    def await_entry(self) -> Inside:
        try:
            with self._info.makefile("rb") as info:
                pid = json.load(info)["child-pid"]
            self._init = os.pidfd_open(pid)
            if self.as_root:
                for table in ("uid_map", "gid_map"):
                    Path(f"/proc/{pid}/{table}").write_text(f"0 0 1\n{USER} {NOBODY} 1\n")
                self._mapped.send(b"!")
            _, descriptors, _, _ = socket.recv_fds(self._control, 1, 5)
            for descriptor in descriptors:
                self._cleanup.callback(os.close, descriptor)
            inside = Inside(*descriptors)
            if self.as_root:  # the pipes too, or the command could not open /dev/stdout
                for descriptor in (inside.workspace, *self._outputs):
                    os.fchown(descriptor, NOBODY, NOBODY)
            return inside
        except (OSError, ValueError, TypeError) as error:
            self._kill()
            said = self._process.communicate(timeout=START_TIMEOUT_S)[1].decode(errors="replace").strip()
            raise Unavailable(f"No sandbox can be made here ({said or error}). {REMEDY}") from error

    def fill(self, inside: Inside, files: Mapping[str, File]) -> Folder:
        workspace = Folder(inside.workspace, owner=NOBODY if self.as_root else None)
        for path, file in files.items():
            workspace.write(path, file)
        return workspace

    def supervise(
        self, inside: Inside, sinks: tuple[Sink, Sink], should_end: Callable[[], bool]
    ) -> tuple[int, Exceeded | None]:
        room = self._limits.output_bytes
        exceeded: Exceeded | None = None
        self._control.send(b"!")
        deadline = time.monotonic() + self._limits.timeout_s
        with selectors.DefaultSelector() as selector:
            for pipe, sink in zip(self._outputs, sinks, strict=True):
                selector.register(pipe, selectors.EVENT_READ, sink)
            while (selector.get_map() or self._process.poll() is None) and not (exceeded or should_end()):
                for key, _ in selector.select(WATCH_INTERVAL_S if selector.get_map() else 0.001):
                    chunk = os.read(key.fd, 65536)
                    key.data(chunk[:room])
                    if not chunk:
                        selector.unregister(key.fileobj)
                    elif len(chunk) > room:
                        exceeded = "output"
                    room = max(0, room - len(chunk))
                exceeded = exceeded or ("time" if time.monotonic() > deadline else inside.exceeded(self._limits))
        self._kill()
        return 128 + signal.SIGKILL if exceeded else self._process.returncode, exceeded

    def _kill(self) -> None:
        if self._init is not None:
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._init, signal.SIGKILL)
            with selectors.DefaultSelector() as selector:
                selector.register(self._init, selectors.EVENT_READ)
                selector.select(START_TIMEOUT_S)
            os.close(self._init)
            self._init = None
        self._process.kill()
        self._process.wait()


def _in_memory(content: bytes, cleanup: ExitStack) -> int:
    descriptor = os.memfd_create("sandbox", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
    file = cleanup.enter_context(os.fdopen(descriptor, "r+b"))
    file.write(content)
    file.flush()
    file.seek(0)
    fcntl.fcntl(descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW)
    return descriptor
