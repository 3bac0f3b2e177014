"""Bundles the pages' scripts and styles into frontend/dist, unless they are already up to date."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from agents_runtime import programs
from agents_runtime.core.errors import Unavailable

HERE = Path(__file__).parent
NODE = programs.Bundle("node", ("nodejs 22.*",))
OLDEST_NODE = 20
TIMEOUT_S = 600


def bundle() -> None:
    packages = [HERE / "package.json", HERE / "package-lock.json"]
    sources = [*packages, HERE / "icon.svg", *HERE.glob("src/**/*.ts"), *HERE.glob("styles/*.css")]
    _when_changed(packages, HERE / "node_modules", "ci")
    _when_changed(sources, HERE / "dist", "run", "bundle")


def _when_changed(inputs: Iterable[Path], made: Path, *npm_arguments: str) -> None:
    stamp = made / ".stamp"
    digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(inputs))).hexdigest()
    if not (stamp.exists() and stamp.read_text() == digest):
        shutil.rmtree(made, ignore_errors=True)  # chunks are named by their content, so old ones would pile up
        _npm(*npm_arguments)
        stamp.write_text(digest)


def _npm(*arguments: str) -> None:
    path = os.environ.get("PATH", os.defpath)
    if not _has_recent_node():
        path = f"{programs.install(NODE) / 'bin'}{os.pathsep}{path}"
    environment = {**os.environ, "PATH": path}
    subprocess.run(["npm", "--loglevel=error", *arguments], cwd=HERE, env=environment, timeout=TIMEOUT_S, check=True)


def _has_recent_node() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    is_recent = f"process.exit(parseInt(process.versions.node) >= {OLDEST_NODE} ? 0 : 1)"
    return subprocess.run(["node", "-e", is_recent], timeout=TIMEOUT_S, check=False).returncode == 0


if __name__ == "__main__":
    try:
        bundle()
        if "--check-types" in sys.argv:
            _npm("run", "check-types")
    except (Unavailable, subprocess.SubprocessError) as error:
        sys.exit(str(error))
