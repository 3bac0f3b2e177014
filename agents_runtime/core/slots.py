"""A bounded number of places, shared fairly between the owners of runs."""

import asyncio
import threading
from collections import Counter, deque
from concurrent.futures import Future

from agents_runtime.core.current import OWNER_ID


class Slots:
    """A place that is freed goes to the waiting owner who holds fewest. Several event loops may share them."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._held = Counter[int]()
        self._queues: dict[int, deque[Future[None]]] = {}  # whoever was served longest ago is first
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        turn = Future[None]()
        with self._lock:
            self._queues.setdefault(OWNER_ID.get(), deque()).append(turn)
            self._hand_out()
        try:
            if not turn.done():
                await asyncio.wrap_future(turn)
        except asyncio.CancelledError:
            if not turn.cancel():  # its turn had just come
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        with self._lock:
            self._free += 1
            self._held -= Counter([OWNER_ID.get()])  # which drops an owner who holds none
            self._hand_out()

    def _hand_out(self) -> None:
        while self._free and self._queues:
            owner = min(self._queues, key=self._held.__getitem__)
            turn = (queue := self._queues.pop(owner)).popleft()
            if queue:
                self._queues[owner] = queue
            if turn.set_running_or_notify_cancel():
                self._free -= 1
                self._held[owner] += 1
                turn.set_result(None)
