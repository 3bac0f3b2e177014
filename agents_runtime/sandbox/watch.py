"""The limits that the kernel cannot keep for a whole sandbox without a cgroup, measured from outside."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass

from agents_runtime.core.sandbox import Exceeded, SandboxLimits

_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB", re.MULTILINE)


@dataclass(frozen=True)
class Inside:
    """Descriptors of a sandbox's own file systems, and of the socket that its requests arrive at."""

    workspace: int
    tmp: int
    shared_memory: int
    proc: int
    channel: int | None = None

    def exceeded(self, limits: SandboxLimits) -> Exceeded | None:
        if self._memory_bytes() > limits.memory_bytes:
            return "memory"
        if self._files() > limits.files:
            return "files"
        return None

    def _files(self) -> int:
        systems = map(os.fstatvfs, (self.workspace, self.tmp, self.shared_memory))
        return sum(system.f_files - system.f_ffree for system in systems)

    def _memory_bytes(self) -> int:
        return sum(map(self._memory_bytes_of, filter(str.isdigit, os.listdir(self.proc))))  # noqa: PTH208

    def _memory_bytes_of(self, process: str) -> int:
        # Threads share their memory, but one that has exited reports none, and the first may exit before the rest.
        with suppress(OSError):
            threads = os.open(f"{process}/task", os.O_RDONLY, dir_fd=self.proc)
            try:
                for thread in os.listdir(threads):  # noqa: PTH208
                    with os.fdopen(os.open(f"{thread}/status", os.O_RDONLY, dir_fd=threads), "rb") as status:
                        if sizes := _MEMORY.findall(status.read()):
                            return 1024 * sum(map(int, sizes))
            finally:
                os.close(threads)
        return 0
