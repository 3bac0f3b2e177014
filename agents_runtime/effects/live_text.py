"""Passes a reply to watchers as it is written, a few times a second rather than token by token."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agents_runtime.core.events import TextWritten
from agents_runtime.core.model import Fault, ProviderError
from agents_runtime.core.text import well_formed
from agents_runtime.effects.recorder import Recorder

FLUSH_INTERVAL_S = 0.25
MAX_REPLY_CHARS = 1_000_000


class LiveText:
    def __init__(self, recorder: Recorder, call: str) -> None:
        self._recorder = recorder
        self._call = call
        self._pieces: list[str] = []
        self._chars = 0
        self._closed = asyncio.Event()

    @property
    def text(self) -> str:
        return well_formed("".join(self._pieces))

    def write(self, piece: str) -> None:
        self._chars += len(piece)
        if self._chars > MAX_REPLY_CHARS:
            raise ProviderError(Fault.PERMANENT, f"the reply ran past {MAX_REPLY_CHARS:,} characters")
        self._pieces.append(piece)

    @asynccontextmanager
    async def published(self) -> AsyncIterator[None]:
        publisher = asyncio.create_task(self._publish())
        try:
            yield
        except asyncio.CancelledError:
            publisher.cancel()
            raise
        finally:
            self._closed.set()
            await publisher

    async def _publish(self) -> None:
        sent = 0
        for number in itertools.count():
            with suppress(TimeoutError):
                async with asyncio.timeout(FLUSH_INTERVAL_S):
                    await self._closed.wait()
            is_last = self._closed.is_set()
            fresh, sent = "".join(self._pieces[sent:]), len(self._pieces)
            if fresh:
                event = TextWritten(call=self._call, text=well_formed(fresh))
                await self._recorder.record(f"{self._call}:text{number}", event)
            if is_last:
                return
