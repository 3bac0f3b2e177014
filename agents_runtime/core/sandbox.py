"""What the engine needs from the place where generated code runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from agents_runtime.core.outbound import Outbound

MIB = 1024 * 1024

Exceeded = Literal["time", "memory", "output", "files"]


@dataclass(frozen=True)
class SandboxLimits:
    timeout_s: float = 30
    memory_bytes: int = 512 * MIB
    processes: int = 64  # threads count too
    disk_bytes: int = 64 * MIB  # for each of the workspace, /tmp and /dev/shm
    files: int = 10_000
    open_files: int = 256  # for each process
    output_bytes: int = 1 * MIB
    requests: int = 100  # to `outbound`, as are the rest
    requests_at_once: int = 6
    request_bytes: int = 1 * MIB  # of one body
    traffic_bytes: int = 64 * MIB  # of all bodies, both ways


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    stdin: bytes = b""
    limits: SandboxLimits = field(default_factory=SandboxLimits)
    browser: bool = False  # whether `browse` can be used
    keeps_files: bool = False  # whether the result has `changes`
    outbound: Outbound | None = None  # answers `kit.web.request`, which is importable once /opt is on sys.path


@dataclass(frozen=True)
class CommandResult:
    exit_status: int
    stdout: bytes
    stderr: bytes
    exceeded: Exceeded | None = None
    screenshot: bytes | None = field(default=None, repr=False)  # a PNG, if `browse` took one
    note: str = ""  # the sandbox's own guess at why it failed
    changes: Mapping[str, bytes | None] = field(default_factory=dict, repr=False)  # None: the file is gone

    @property
    def passed(self) -> bool:
        return self.exit_status == 0 and self.exceeded is None

    def report(self) -> str:
        """What happened, for a person or a model to read."""
        text = b"\n".join(part.rstrip() for part in (self.stdout, self.stderr) if part).decode(errors="replace")
        if self.note:  # first, since a check's last line may be its score
            text = f"[{self.note}]\n{text}".rstrip()
        if self.exceeded:
            return f"{text}\n[Ended: it passed the limit on {self.exceeded}.]".lstrip()
        if "EOFError" in text:
            text += "\n[It waited for keyboard input, and there is none.]"
        return text or f"[No output; exit status {self.exit_status}.]"


@dataclass(frozen=True)
class Offer:
    """What generated code can have here besides the standard tools."""

    has_browser: bool = False
    python_packages: tuple[str, ...] = ()
    node_packages: tuple[str, ...] = ()


class Sandbox(Protocol):
    @property
    def offer(self) -> Offer: ...

    async def run(self, command: Command, files: Mapping[str, bytes]) -> CommandResult:
        """Runs the command on a throw-away copy of the files. Raises Unavailable if no sandbox can be made."""
