"""Lets the callers on an event loop share one round trip, so that the busier it is, the less each one costs."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from typing import Generic, TypeVar

MAX_BATCH = 100

A = TypeVar("A")
R = TypeVar("R")


class Together(Generic[A, R]):
    """Makes a function of one argument from a function of many, which gives a result for each."""

    def __init__(self, work: Callable[[Sequence[A]], Awaitable[Sequence[R]]], *, gather_s: float = 0) -> None:
        """While there are several callers, it waits `gather_s` after a batch. A lone caller never waits."""
        self._work, self._gather_s = work, gather_s
        self._waiting: dict[asyncio.AbstractEventLoop, list[tuple[A, asyncio.Future[R]]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def __call__(self, argument: A) -> asyncio.Future[R]:
        loop = asyncio.get_running_loop()
        if loop not in self._waiting:
            self._waiting[loop] = []
            self._tasks.add(task := loop.create_task(self._serve(loop), context=Context()))
            task.add_done_callback(self._tasks.discard)
        self._waiting[loop].append((argument, answer := loop.create_future()))
        return answer

    async def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        waiting = self._waiting[loop]
        try:
            while batch := waiting[:MAX_BATCH]:
                del waiting[:MAX_BATCH]
                await self._answer(batch)
                if 1 < len(batch) + len(waiting) < MAX_BATCH:
                    await asyncio.sleep(self._gather_s)
        finally:
            del self._waiting[loop]

    async def _answer(self, batch: list[tuple[A, asyncio.Future[R]]]) -> None:
        try:
            results = await self._work([argument for argument, _ in batch])
        except Exception as error:
            for _, answer in batch:
                if not answer.done():
                    answer.set_exception(error)
        else:
            for (_, answer), result in zip(batch, results, strict=True):
                if not answer.done():  # its caller may have been cancelled
                    answer.set_result(result)
