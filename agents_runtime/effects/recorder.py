"""The engine's view of a journal: what is already in it is not written, or done, again."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from typing import Any

from agents_runtime.core.events import Answered, Asked, Event, Said, TextWritten
from agents_runtime.core.journal import Entry, Journal
from agents_runtime.core.model import Prompt, short_digest
from agents_runtime.effects import veil

STEER_PREFIX = ":steer"
MAX_PARAGRAPHS = 200  # of one message; the last holds the rest


class Recorder:
    def __init__(self, journal: Journal, entries: Iterable[Entry], *, is_closed: bool = False) -> None:
        self.is_closed = is_closed  # whether watchers are kept from the creator's words
        self._journal = journal
        self._turn = asyncio.Lock()
        self._entries: dict[str, Entry] = {}
        self._stored_texts: set[str] = set()
        self.steers: list[str] = []  # what the buyer has told the whole team, oldest first
        self.missed_deadlines: Counter[str] = Counter()  # by seat
        self._seats: dict[str, str] = {}  # by the step of a question
        for entry in entries:
            self._remember(veil.unveiled(entry))

    def find(self, key: str) -> Entry | None:
        return self._entries.get(key)

    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    async def record(self, key: str, event: Event, *, is_open: bool = False, **private: Any) -> None:
        """`is_open` vouches that the event quotes nothing that a creator may keep closed."""
        async with self._turn:
            if key not in self._entries:
                entry = Entry(key=key, event=event, private=private)
                await self._journal.append(veil.veiled(entry) if self.is_closed and not is_open else entry)
                self._remember(entry)

    def describe(self, prompt: Prompt) -> dict[str, Any]:
        """A prompt as references to its messages, and those as references to their paragraphs.

        Only what the journal has not seen is included, so a turn that many roles hear is stored once. An entry may
        instead have `messages`, which holds each message whole.
        """
        names = [each.digest for each in prompt.messages]
        outlines: dict[str, list[str]] = {}
        paragraphs: dict[str, str] = {}
        for name, message in zip(names, prompt.messages, strict=True):
            if name not in self._stored_texts:
                parts = message.text.split("\n\n", MAX_PARAGRAPHS - 1)
                outlines[name] = [message.role, *(digests := list(map(short_digest, parts)))]
                paragraphs |= {
                    key: part for key, part in zip(digests, parts, strict=True) if key not in self._stored_texts
                }
        return {"prompt": names, "outlines": outlines, "paragraphs": paragraphs}

    def _remember(self, entry: Entry) -> None:
        self._stored_texts.update(*(entry.private.get(kind, ()) for kind in ("messages", "outlines", "paragraphs")))
        if isinstance(entry.event, Said) and entry.key.startswith(STEER_PREFIX):
            self.steers.append(entry.event.text)
        elif isinstance(entry.event, Asked):
            self._seats[entry.event.step] = entry.event.seat
        elif isinstance(entry.event, Answered) and entry.event.timed_out:
            self.missed_deadlines[self._seats[entry.event.step]] += 1
        if not isinstance(entry.event, TextWritten):  # only watchers need those
            self._entries[entry.key] = entry
