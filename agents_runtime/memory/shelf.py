"""What a database must do to hold one install's memories. Every decision is made above it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

from agents_runtime.core.memory import Note

DAYS_PER_IMPORTANCE = 30


@dataclass(frozen=True)
class Meaning:
    """A text's unit vector, which compares only with those of the same model. Empty if the model cannot read it."""

    model: str
    vector: Sequence[float]


@dataclass(frozen=True)
class Stored:
    id: int
    note: Note
    used_at: datetime
    shared: frozenset[str] = frozenset()  # the keywords that it has in common with what was looked for
    similarity: float = 0

    @property
    def fades_at(self) -> datetime:
        return fades_at(self.note, self.used_at)


def fades_at(note: Note, used_at: datetime) -> datetime:
    return used_at + timedelta(days=DAYS_PER_IMPORTANCE * note.importance)


class Shelf(Protocol):
    """Is used inside one transaction, which excludes all others on the same install."""

    def holds_vectors(self) -> bool: ...

    def scan(self, topic: str | None, keywords: frozenset[str], meaning: Meaning | None) -> list[Stored]:
        """All the memories of a topic, or of every topic, each compared with the keywords and the meaning."""

    def add(self, note: Note, keywords: frozenset[str], now: datetime) -> int:
        """Never gives an id twice."""

    def touch(self, memories: Collection[Stored], now: datetime) -> None: ...

    def remove(self, ids: Collection[int]) -> None: ...

    def trim(self, now: datetime, most: int) -> None:
        """Removes what has faded, and all but the `most` that would fade last."""

    def lacking(self, model: str, most: int) -> dict[int, Note]:
        """The newest notes that this model has not seen, by id."""

    def set_meaning(self, memory_id: int, meaning: Meaning) -> None: ...
