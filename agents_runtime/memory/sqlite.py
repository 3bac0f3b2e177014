"""A shelf in an SQLite file, which holds the memories of all teams."""

import math
import operator
import sqlite3
from array import array
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.memory import Note
from agents_runtime.memory.shelf import Meaning, Stored, fades_at

LOCK_TIMEOUT_S = 30

_TABLE = """
    CREATE TABLE IF NOT EXISTS memories (
        id INTEGER PRIMARY KEY AUTOINCREMENT, team TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL, topic TEXT NOT NULL, name TEXT NOT NULL, importance INTEGER NOT NULL,
        keywords TEXT NOT NULL, used_at REAL NOT NULL, fades_at REAL NOT NULL, model TEXT, vector BLOB
    )
"""


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT_S, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            database.execute(_TABLE)
            yield database
            database.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        raise Unavailable(f"The memories in {path} cannot be used ({error}). Repair or move that file.") from error


def in_memory(serialized: bytes) -> sqlite3.Connection:
    """For a caller that keeps the database somewhere other than in a file. With no bytes, it is a new one."""
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.row_factory = sqlite3.Row
    if serialized:
        database.deserialize(serialized)
    database.execute(_TABLE)
    return database


def drop_faded(database: sqlite3.Connection, now: datetime) -> None:
    database.execute("DELETE FROM memories WHERE fades_at <= ?", [now.timestamp()])


def counts(database: sqlite3.Connection) -> dict[str, int]:
    return dict(database.execute("SELECT team, count(*) FROM memories GROUP BY team ORDER BY team"))


@dataclass(frozen=True)
class SqliteShelf:
    database: sqlite3.Connection
    team: str

    def holds_vectors(self) -> bool:
        return True

    def scan(self, topic: str | None, keywords: frozenset[str], meaning: Meaning | None) -> list[Stored]:
        query = "SELECT * FROM memories WHERE team = ? AND topic = coalesce(?, topic)"
        return [
            Stored(
                row["id"],
                _note(row),
                datetime.fromtimestamp(row["used_at"], UTC),
                keywords.intersection(row["keywords"].split()),
                _cosine(row, meaning),
            )
            for row in self.database.execute(query, [self.team, topic])
        ]

    def add(self, note: Note, keywords: frozenset[str], now: datetime) -> int:
        added = self.database.execute(
            "INSERT INTO memories (team, kind, text, topic, name, importance, keywords, used_at, fades_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [self.team, *astuple(note), " ".join(keywords), now.timestamp(), fades_at(note, now).timestamp()],
        )
        assert added.lastrowid
        return added.lastrowid

    def touch(self, memories: Collection[Stored], now: datetime) -> None:
        self.database.executemany(
            "UPDATE memories SET used_at = ?, fades_at = ? WHERE team = ? AND id = ?",
            [(now.timestamp(), fades_at(each.note, now).timestamp(), self.team, each.id) for each in memories],
        )

    def remove(self, ids: Collection[int]) -> None:
        rows = [(self.team, each) for each in ids]
        self.database.executemany("DELETE FROM memories WHERE team = ? AND id = ?", rows)

    def trim(self, now: datetime, most: int) -> None:
        self.database.execute(
            "DELETE FROM memories WHERE team = :team AND id NOT IN (SELECT id FROM memories "
            "WHERE team = :team AND fades_at > :now ORDER BY fades_at DESC, id DESC LIMIT :most)",
            {"team": self.team, "now": now.timestamp(), "most": most},
        )

    def lacking(self, model: str, most: int) -> dict[int, Note]:
        query = "SELECT * FROM memories WHERE team = ? AND model IS NOT ? ORDER BY id DESC LIMIT ?"
        return {row["id"]: _note(row) for row in self.database.execute(query, [self.team, model, most])}

    def set_meaning(self, memory_id: int, meaning: Meaning) -> None:
        self.database.execute(
            "UPDATE memories SET model = ?, vector = ? WHERE team = ? AND id = ?",
            [meaning.model, array("f", meaning.vector).tobytes(), self.team, memory_id],
        )


def _note(row: sqlite3.Row) -> Note:
    return Note(row["kind"], row["text"], row["topic"], row["name"], row["importance"])


def _cosine(row: sqlite3.Row, meaning: Meaning | None) -> float:
    if not meaning or row["model"] != meaning.model:
        return 0
    return math.fsum(map(operator.mul, array("f", row["vector"]), meaning.vector))
