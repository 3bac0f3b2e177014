"""Small files in the data folder that several processes read, and that only their owner may."""

import os
import tempfile
from pathlib import Path

from filelock import FileLock


def lock(file: Path) -> FileLock:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(f"{file}.lock", timeout=10)


def write(file: Path, text: str) -> None:
    """A reader sees all of the old text or all of the new."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(file)
