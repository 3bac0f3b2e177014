"""What the engine needs from the place where one buyer's install of a team keeps its memories."""

from dataclasses import dataclass
from typing import Literal, Protocol, get_args

Kind = Literal["episode", "fact", "lesson", "skill"]
Fate = Literal["added", "replaced", "merged"]

KINDS: tuple[Kind, ...] = get_args(Kind)
MAX_MEMORY_CHARS = 4_000
MAX_QUERY_CHARS = 2_000
USUAL_IMPORTANCE = 5
MOST_IMPORTANCE = 10


@dataclass(frozen=True)
class Note:
    kind: Kind
    text: str
    topic: str = ""
    name: str = ""
    importance: int = USUAL_IMPORTANCE


@dataclass(frozen=True)
class Query:
    text: str
    topic: str = ""
    kinds: tuple[Kind, ...] = KINDS
    limit: int = 5
    only_relevant: bool = False


class Memory(Protocol):
    """Both methods raise Unavailable."""

    async def keep(self, note: Note) -> Fate:
        """Keeping a note twice leaves what keeping it once does."""

    async def recall(self, query: Query) -> list[Note]:
        """The best first, from the query's topic alone."""
