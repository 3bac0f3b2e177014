"""Finds a program on PATH, or installs conda-forge's build of it."""

import shutil
from pathlib import Path

from agents_runtime.programs.conda import Bundle, install

__all__ = ["Bundle", "find", "install"]


def find(program: str, fallback: Bundle) -> Path:
    on_path = shutil.which(program)
    return Path(on_path) if on_path else install(fallback) / "bin" / program
