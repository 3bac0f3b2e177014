"""The engine's view of a journal: what is already in it is not written, or done, again."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

from agents_runtime.core.events import Answered, Asked, Event, Said, TextWritten
from agents_runtime.core.journal import Entry, Journal
from agents_runtime.core.model import Prompt

STEER_PREFIX = ":steer"


class Recorder:
    def __init__(self, journal: Journal, entries: Iterable[Entry]) -> None:
        self._journal = journal
        self._turn = asyncio.Lock()
        self._entries: dict[str, Entry] = {}
        self._stored_messages: set[str] = set()
        self.steers: list[str] = []  # what the buyer has told the whole team, oldest first
        self.missed_deadlines: Counter[str] = Counter()  # by seat
        self._seats: dict[str, str] = {}  # by the step of a question
        for entry in entries:
            self._remember(entry)

    def find(self, key: str) -> Entry | None:
        return self._entries.get(key)

    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    async def record(self, key: str, event: Event, **private: Any) -> None:
        async with self._turn:
            if key not in self._entries:
                entry = Entry(key=key, event=event, private=private)
                await self._journal.append(entry)
                self._remember(entry)

    def describe(self, prompt: Prompt) -> dict[str, Any]:
        """A prompt as references to its messages, with only those that the journal has not seen."""
        names = [hashlib.sha256(f"{each.role}:{each.text}".encode()).hexdigest()[:16] for each in prompt.messages]
        unseen = {
            name: [message.role, message.text]
            for name, message in zip(names, prompt.messages, strict=True)
            if name not in self._stored_messages
        }
        return {"prompt": names, "messages": unseen}

    def _remember(self, entry: Entry) -> None:
        self._stored_messages.update(entry.private.get("messages", ()))
        if isinstance(entry.event, Said) and entry.key.startswith(STEER_PREFIX):
            self.steers.append(entry.event.text)
        elif isinstance(entry.event, Asked):
            self._seats[entry.event.step] = entry.event.seat
        elif isinstance(entry.event, Answered) and entry.event.timed_out:
            self.missed_deadlines[self._seats[entry.event.step]] += 1
        if not isinstance(entry.event, TextWritten):  # only watchers need those
            self._entries[entry.key] = entry
