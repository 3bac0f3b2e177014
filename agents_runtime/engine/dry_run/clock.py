"""A dry run never waits, so a timer could not end it. Its time is checked wherever the engine does something new."""

import time
from collections.abc import Iterable

from agents_runtime.core.journal import Entry
from agents_runtime.effects.halt import Halt
from agents_runtime.engine.rehearsal import CutShort, Scratch

MAX_CPU_S = 3.0  # which does not depend on who else is busy
MAX_WALL_S = 20.0  # for what other threads do, such as reading an inner team
MAX_ENTRIES = 3_000


class Clock:
    def __init__(self) -> None:
        self._cpu_deadline = time.thread_time() + MAX_CPU_S
        self._wall_deadline = time.monotonic() + MAX_WALL_S

    def overrun(self) -> CutShort | None:
        is_late = time.thread_time() > self._cpu_deadline or time.monotonic() > self._wall_deadline
        return CutShort("It ran out of time.") if is_late else None


class TimedHalt(Halt):
    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self._clock = clock

    def check(self) -> None:
        if late := self._clock.overrun():
            self.wind_down(late)
        super().check()


class TimedScratch(Scratch):
    """A step that is skipped checks no halt, and its `when` can still be slow."""

    def __init__(self, contents: Iterable[bytes], clock: Clock) -> None:
        super().__init__(contents, max_entries=MAX_ENTRIES)
        self._clock = clock

    async def append(self, entry: Entry) -> None:
        if late := self._clock.overrun():
            raise late
        await super().append(entry)
