"""A worker's loop for scoring. Hidden checks can take minutes, and Celery's threads must stay free for runs."""

import asyncio
import logging
import threading

from agents_runtime.sandbox.bubblewrap import Bubblewrap
from marketplace.measurements import scoring

MAX_AT_ONCE = 4  # any more wait for the sweeper to offer them again, perhaps to another worker

logger = logging.getLogger(__name__)


class Scorer:
    def __init__(self) -> None:
        self._taken: dict[int, asyncio.Task[None]] = {}
        self._sandbox = Bubblewrap()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="scoring", daemon=True).start()

    def offer(self, attempt_id: int) -> None:
        self._loop.call_soon_threadsafe(self._take, attempt_id)

    def shut_down(self) -> None:
        """A sandbox that dies with its worker must not be marked as the team's crash."""
        self._loop.call_soon_threadsafe(self._drop_all)

    def _take(self, attempt_id: int) -> None:
        if attempt_id not in self._taken and len(self._taken) < MAX_AT_ONCE:
            self._taken[attempt_id] = task = asyncio.create_task(self._score(attempt_id))
            task.add_done_callback(lambda _: self._taken.pop(attempt_id))

    def _drop_all(self) -> None:
        for task in self._taken.values():
            task.cancel()

    async def _score(self, attempt_id: int) -> None:
        try:
            await scoring.score(attempt_id, self._sandbox)
        except Exception:
            logger.exception("Attempt %s is left for the sweeper", attempt_id)
