"""Ends a run early without ever cutting a journal write in half."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason


class Halt:
    """Only waits marked `interruptible` are cut. Cancelling a run's task is different: it is a crash."""

    def __init__(self) -> None:
        self.cause: EndRun | None = None
        self._interruption: EndRun | None = None
        self._waits: set[asyncio.Timeout] = set()

    def stop(self) -> None:
        self.interrupt(EndRun(StopReason.STOPPED, "The run was stopped."))

    def pause(self) -> None:
        """The run waits as it would for an answer, so its journal stays open."""
        self.wind_down(EndRun(StopReason.AWAITING_ANSWER, "The run is paused."))

    def interrupt(self, cause: EndRun) -> None:
        """Starts nothing new and cuts what is under way."""
        self.wind_down(cause)
        self._interruption = self._interruption or cause
        while self._waits:
            self._waits.pop().reschedule(0)

    def wind_down(self, cause: EndRun) -> None:
        """Starts nothing new, but lets calls finish: they will be paid for, so a later run should get to use them."""
        self.cause = self.cause or cause

    def forgive(self) -> None:
        """Lets work start again after a failed branch wound it down, unless it has been interrupted since."""
        if self.cause and not self.cause.reason.can_continue and self.cause.reason is not StopReason.AWAITING_ANSWER:
            self.cause = self._interruption

    def check(self) -> None:
        if self.cause:
            raise EndRun(self.cause.reason, self.cause.detail)

    @asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        self.check()
        wait = asyncio.timeout(None)
        try:
            async with wait:
                self._waits.add(wait)
                try:
                    yield
                finally:
                    self._waits.discard(wait)
        except TimeoutError:
            if wait.expired():
                self.check()
            raise
