"""The one Memory, on whichever shelf."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Protocol, TypeVar

from agents_runtime.core.memory import MAX_QUERY_CHARS, Fate, Note, Query
from agents_runtime.memory import embedding
from agents_runtime.memory.ranking import duplicates, rank
from agents_runtime.memory.shelf import Meaning, Shelf, Stored
from agents_runtime.memory.words import indexed, keywords

MAX_MEMORIES = 1_000
CATCH_UP = 32  # how many older memories get their vector at each recall

T = TypeVar("T")


class OnShelf(Protocol):
    def __call__(self, work: Callable[[Shelf], T], /) -> Awaitable[T]:
        """Does the work in one transaction, off the event loop."""


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Keeper:
    on_shelf: OnShelf
    embedder: Callable[[], embedding.Embedder | None] = embedding.if_ready
    clock: Callable[[], datetime] = _now
    most: int = MAX_MEMORIES
    # Or one run's branches could fill the threads that all runs share, each waiting for the same shelf.
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def keep(self, note: Note) -> Fate:
        async with self._turn:
            embedder = await self._usable_embedder()
            meaning = await _meaning(embedder, searchable(note)) if embedder else None
            return await self.on_shelf(lambda shelf: self._keep(shelf, note, meaning))

    async def recall(self, query: Query) -> list[Note]:
        async with self._turn:
            if embedder := await self._usable_embedder():
                await self._catch_up(embedder)
            meaning = await _meaning(embedder, query.text) if embedder else None
            return await self.on_shelf(lambda shelf: self._recall(shelf, query, meaning))

    def _keep(self, shelf: Shelf, note: Note, meaning: Meaning | None) -> Fate:
        now, text = self.clock(), searchable(note)
        shelf.trim(now, self.most)
        others = shelf.scan(note.topic, keywords(text), meaning)
        fate: Fate
        if note.name:
            fate, same = "replaced", [each for each in others if each.note.name == note.name]
        else:
            fate, same = "merged", duplicates(note, others)
            note = replace(note, importance=max([note.importance, *(each.note.importance for each in same)]))
        shelf.remove([each.id for each in same])
        shelf.trim(now, self.most - 1)
        added = shelf.add(note, indexed(text), now)
        if meaning:
            shelf.set_meaning(added, meaning)
        return fate if same else "added"

    def _recall(self, shelf: Shelf, query: Query, meaning: Meaning | None) -> list[Note]:
        now, wanted = self.clock(), keywords(query.text)
        shelf.trim(now, self.most)
        found = [each for each in shelf.scan(query.topic, wanted, meaning) if each.note.kind in query.kinds]
        best = [each for each in rank(found, wanted, now) if each.is_relevant or not query.only_relevant][: query.limit]
        # What only filled the list was not of use. Refreshed, it would fill every later list too.
        shelf.touch([each.stored for each in best if each.is_relevant or not wanted], now)
        return [each.stored.note for each in best]

    async def _usable_embedder(self) -> embedding.Embedder | None:
        has_room = await self.on_shelf(lambda shelf: shelf.holds_vectors())
        return await asyncio.get_running_loop().run_in_executor(embedding.THREAD, self.embedder) if has_room else None

    async def _catch_up(self, embedder: embedding.Embedder) -> None:
        notes = await self.on_shelf(lambda shelf: shelf.lacking(embedder.name, CATCH_UP))
        meanings = {memory_id: await _meaning(embedder, searchable(note)) for memory_id, note in notes.items()}

        def store(shelf: Shelf) -> None:
            for memory_id, meaning in meanings.items():
                shelf.set_meaning(memory_id, meaning)

        if meanings:
            await self.on_shelf(store)


def browse(shelf: Shelf, search: str, now: datetime) -> list[Stored]:
    """For the owner: every topic, the newest first or else by keywords. Reading is not use, and changes nothing."""
    wanted = keywords(search[:MAX_QUERY_CHARS])
    found = [each for each in shelf.scan(None, wanted, None) if each.fades_at > now]
    if not search.strip():
        return sorted(found, key=lambda each: each.id, reverse=True)
    return [each.stored for each in rank(found, wanted, now) if each.is_relevant]


def searchable(note: Note) -> str:
    return f"{note.name}\n{note.text}" if note.name else note.text


async def _meaning(embedder: embedding.Embedder, text: str) -> Meaning:
    vector = await asyncio.get_running_loop().run_in_executor(embedding.THREAD, embedder.embed, text)
    return Meaning(embedder.name, vector)
