"""How the process that serves the local model tells the store's other processes about it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from agents_runtime.core import folders


@dataclass(frozen=True)
class LocalStatus:
    state: Literal["preparing", "ready", "failed"]
    detail: str
    port: int
    name: str = "the local model"

    def publish(self) -> None:
        partial = _path().with_suffix(".partial")
        partial.write_text(json.dumps(asdict(self)), encoding="utf-8")
        partial.replace(_path())


def read() -> LocalStatus | None:
    try:
        return LocalStatus(**json.loads(_path().read_text(encoding="utf-8")))
    except FileNotFoundError:
        return None


def withdraw() -> None:
    _path().unlink(missing_ok=True)


def _path() -> Path:
    return folders.home() / "local-model.json"
