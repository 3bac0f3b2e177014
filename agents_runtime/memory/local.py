"""The command line's memories: in the data folder, by the team's name."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from agents_runtime.core import folders
from agents_runtime.memory import sqlite
from agents_runtime.memory.keeper import Keeper
from agents_runtime.memory.shelf import Shelf

T = TypeVar("T")


def file() -> Path:
    return folders.home() / "memories.sqlite3"


def of_team(name: str, elsewhere: Path | None = None) -> Keeper:
    """Opens nothing until it is used."""
    path = elsewhere or file()

    def in_transaction(work: Callable[[Shelf], T]) -> T:
        with sqlite.transaction(path) as database:
            return work(sqlite.SqliteShelf(database, name))

    async def on_shelf(work: Callable[[Shelf], T]) -> T:
        return await asyncio.to_thread(in_transaction, work)

    return Keeper(on_shelf)
