"""Installs a set of allowed packages into the cache, outside any sandbox and running none of their code."""

import hashlib
import logging
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from agents_runtime import programs
from agents_runtime.core import folders
from agents_runtime.core.errors import Unavailable
from agents_runtime.core.sandbox import MIB
from agents_runtime.sandbox.packages.ecosystems import Ecosystem
from agents_runtime.sandbox.toolchain import TOOLS

INSTALL_TIMEOUT_S = 300
MAX_SET_BYTES = 1024 * MIB  # downloads included
MAX_SETS = 32  # deliveries choose the combinations, so the cache must not keep them all
WATCH_INTERVAL_S = 1

logger = logging.getLogger(__name__)


class InstallFailed(Unavailable):
    """A buyer may read the message. `cause` is for the operator, as it can name a private index."""

    def __init__(self, specs: Sequence[str], cause: str) -> None:
        super().__init__(f"Could not install {', '.join(specs)}. `agentstore doctor` shows the operator why.")
        self.cause = cause


def installed(ecosystem: Ecosystem, specs: Sequence[str]) -> Path:
    """Returns the folder to mount, which appears whole or not at all."""
    version = hashlib.sha256(repr((TOOLS.specs, sorted(specs))).encode()).hexdigest()[:16]
    home = folders.cache() / "packages" / f"{ecosystem.folder}-{version}.set"
    try:
        if not home.exists():
            home.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(home.with_suffix(".lock"), timeout=2 * INSTALL_TIMEOUT_S):
                if not home.exists():
                    _install(ecosystem, specs, home)
                    _evict(home.parent)
    except (OSError, Timeout) as error:
        logger.warning("Could not install %s: %s", ", ".join(specs), error)
        raise InstallFailed(specs, str(error)) from error
    with suppress(OSError):  # the cache may be read-only
        os.utime(home)
    return home


def _install(ecosystem: Ecosystem, specs: Sequence[str], home: Path) -> None:
    partial = home.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    (partial / "tmp").mkdir(parents=True)
    try:
        _run([*ecosystem.installer(programs.install(TOOLS)), *specs], partial)
        os.utime(partial / ecosystem.folder)
        (partial / ecosystem.folder).rename(home)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _run(argv: list[str | Path], folder: Path) -> None:
    environment = {**os.environ, "TMPDIR": str(folder / "tmp"), "PIP_REQUIRE_VIRTUALENV": "0"}
    deadline = time.monotonic() + INSTALL_TIMEOUT_S
    with tempfile.TemporaryFile() as log:
        installer = subprocess.Popen(
            argv,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            umask=0o022,
            process_group=0,
        )
        try:
            while installer.returncode is None:
                if time.monotonic() > deadline:
                    raise OSError(f"it took more than {INSTALL_TIMEOUT_S} s.")
                with suppress(subprocess.TimeoutExpired):
                    installer.wait(WATCH_INTERVAL_S)
                if _size_bytes(folder) > MAX_SET_BYTES:
                    raise OSError(f"it took more than {MAX_SET_BYTES:,} bytes.")
        finally:
            if installer.poll() is None:
                os.killpg(installer.pid, signal.SIGKILL)
                installer.wait()
        if installer.returncode:
            log.seek(0)
            said = [line for line in log.read().decode(errors="replace").splitlines() if line.strip()]
            raise OSError(" ".join(said[-8:])[-1000:])


def _size_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # the installer moves files meanwhile
                total += Path(parent, name).lstat().st_size
    return total


def _evict(cache: Path) -> None:
    with suppress(OSError):  # another process is evicting too
        for unused in sorted(cache.glob("*.set"), key=lambda home: home.stat().st_mtime)[:-MAX_SETS]:
            with tempfile.TemporaryDirectory(dir=cache) as leaving:  # so that no half-deleted set is ever found
                unused.rename(Path(leaving) / unused.name)
