"""Installs packages from conda-forge into the cache folder."""

import asyncio
import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from agents_runtime.core import folders
from agents_runtime.core.errors import Unavailable

INSTALL_TIMEOUT_S = 1800


@dataclass(frozen=True)
class Bundle:
    """Packages that are installed together, in a folder of their own."""

    name: str
    specs: tuple[str, ...]
    mounted_at: str | None = None  # where the programs will believe they are, if not in that folder
    aliases: tuple[tuple[str, str], ...] = ()  # further names for its programs: (alias, program)

    @property
    def prefix(self) -> Path:
        version = hashlib.sha256(repr((self.specs, self.mounted_at, self.aliases)).encode()).hexdigest()[:8]
        return folders.cache() / "programs" / f"{self.name}-{version}"


def install(bundle: Bundle) -> Path:
    """Returns the bundle's folder, which appears whole or not at all."""
    prefix = bundle.prefix
    if prefix.exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.with_suffix(".lock"), timeout=INSTALL_TIMEOUT_S):
            if not prefix.exists():
                print(f"Installing {bundle.name} from conda-forge ...", file=sys.stderr, flush=True)
                _install_beside(bundle).rename(prefix)
    except (OSError, Timeout, subprocess.SubprocessError) as error:
        lines = (getattr(error, "stderr", None) or str(error)).strip().splitlines()
        raise Unavailable(
            f"Could not install {bundle.name} from conda-forge: {' '.join(lines[-3:])}\n"
            f"Check the network and that {prefix.parent} is writable, then try again."
        ) from error
    return prefix


def _install_beside(bundle: Bundle) -> Path:
    # In a process of its own, since rattler's threads and memory would outlive the install.
    partial = bundle.prefix.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    arguments = [str(partial), bundle.mounted_at or str(bundle.prefix), *bundle.specs]
    subprocess.run(
        [sys.executable, "-P", "-c", _CHILD, str(Path(__file__).parents[2]), *arguments],
        check=True,
        capture_output=True,
        text=True,
        timeout=INSTALL_TIMEOUT_S,
        umask=0o022,
    )
    for alias, program in bundle.aliases:
        (partial / "bin" / alias).symlink_to(program)
    return partial


_CHILD = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import _fetch; _fetch(*sys.argv[2:])"


def _fetch(folder: str, believed_prefix: str, *specs: str) -> None:
    import rattler

    downloads = folders.cache() / "conda"

    async def solve_and_link() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records,
            folder,
            cache_dir=downloads / "packages",
            alternative_target_prefix=believed_prefix,
            execute_link_scripts=False,
            show_progress=False,
        )

    asyncio.run(solve_and_link())
    # Mounted read-only, a Python could never save its bytecode and would compile its libraries at every start.
    python = Path(folder) / "bin" / "python3"
    if python.exists():
        compile_all = [str(python), "-I", "-m", "compileall", "-qq", "-j0", "-s", folder, "-p", believed_prefix]
        subprocess.run([*compile_all, *Path(folder).glob("lib/python3.??")], check=False)
    os._exit(0)  # rattler's threads can abort an interpreter that is shutting down, though the install is whole
