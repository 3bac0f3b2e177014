"""What became of each test."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Result:
    file: str
    name: str  # empty if it is about the whole file
    outcome: Literal["passed", "failed", "skipped"]
    line: int = 0  # where the test is defined
    message: str = ""

    @property
    def id(self) -> str:
        return f"{self.file}::{self.name}" if self.name else self.file
