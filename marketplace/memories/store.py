"""An install's memory, as the engine uses it."""

from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from django.db import InterfaceError, OperationalError

from agents_runtime.core.journal import JournalLost
from agents_runtime.memory.keeper import Keeper
from agents_runtime.memory.shelf import Shelf
from marketplace import database
from marketplace.memories.shelf import PostgresShelf

T = TypeVar("T")


def of_install(*, owner_id: int, listing_id: int, run_id: UUID) -> Keeper:
    shelf = PostgresShelf(owner_id, listing_id, run_id)

    def in_transaction(work: Callable[[Shelf], T]) -> T:
        with shelf.locked():
            return work(shelf)

    async def on_shelf(work: Callable[[Shelf], T]) -> T:
        try:
            return await database.call(in_transaction, work)
        except (InterfaceError, OperationalError) as error:
            # The journal is in the same database, so the run is resumed when that is back.
            raise JournalLost(f"The database cannot be reached: {error}") from error

    return Keeper(on_shelf)
