"""The cap. Money is set aside before each attempt at a call, never counted afterwards."""

import asyncio
from dataclasses import dataclass

from agents_runtime.core.errors import EndRun
from agents_runtime.core.money import Price, format_usd
from agents_runtime.core.outcome import StopReason

USEFUL_OUTPUT_TOKENS = 256


class CapReached(EndRun):
    def __init__(self, *, needed_micros: int, left_micros: int, what: str = "call") -> None:
        detail = f"The next {what} needs {format_usd(needed_micros)} set aside, and {format_usd(left_micros)} is left."
        super().__init__(StopReason.CAP_REACHED, detail)
        self.needed_micros = needed_micros
        self.what = what


@dataclass(frozen=True)
class Reservation:
    micros: int
    output_tokens: int
    shrunk: bool


class Budget:
    """Keeps spent + reserved + lent <= cap. One event loop uses it, so each check and the change after it are atomic.

    What is lent is set aside for a hire or a wage. That is settled outside this process, and a replay finds it so.
    """

    def __init__(self, *, cap_micros: int, spent_micros: int = 0, lent_micros: int = 0) -> None:
        self.cap_micros = cap_micros
        self.spent_micros = spent_micros
        self.reserved_micros = 0
        self.lent_micros = lent_micros
        self._settled = asyncio.Event()

    async def reserve(self, price: Price, *, prompt_tokens: int, output_tokens: int) -> Reservation:
        """Waits for other calls to settle if the whole reply does not fit; with none left, settles for less."""
        wanted = price.worst_case_micros(prompt_tokens=prompt_tokens, output_tokens=output_tokens)
        left = await self._left_once_room_for(wanted)
        granted = price.affordable_output_tokens(micros=left, prompt_tokens=prompt_tokens, at_most=output_tokens)
        if granted < (least := min(output_tokens, USEFUL_OUTPUT_TOKENS)):
            needed = price.worst_case_micros(prompt_tokens=prompt_tokens, output_tokens=least)
            raise CapReached(needed_micros=needed, left_micros=max(left, 0))
        micros = price.worst_case_micros(prompt_tokens=prompt_tokens, output_tokens=granted)
        self.reserved_micros += micros
        return Reservation(micros, granted, shrunk=granted < output_tokens)

    async def reserve_price(self, micros: int, *, what: str = "call") -> Reservation:
        if micros > (left := await self._left_once_room_for(micros)):
            raise CapReached(needed_micros=micros, left_micros=max(left, 0), what=what)
        self.reserved_micros += micros
        return Reservation(micros, 0, shrunk=False)

    def settle(self, reservation: Reservation, *, charged_micros: int, overrun_micros: int = 0) -> None:
        assert 0 <= charged_micros <= reservation.micros
        self.reserved_micros -= reservation.micros
        self.spent_micros += charged_micros + overrun_micros
        self._settled.set()

    def lend(self, reservation: Reservation) -> None:
        self.lent_micros += reservation.micros
        self.settle(reservation, charged_micros=0)

    def recall(self, micros: int) -> Reservation:
        """Makes what was lent a reservation again."""
        self.lent_micros -= micros
        self.reserved_micros += micros
        return Reservation(micros, 0, shrunk=False)

    async def _left_once_room_for(self, wanted_micros: int) -> int:
        while wanted_micros > self._left_micros and self.reserved_micros:
            self._settled.clear()
            await self._settled.wait()
        if wanted_micros > self._left_micros and self.lent_micros:
            raise EndRun(StopReason.AWAITING_ANSWER, "The rest of the cap is set aside for hires and wages.")
        return self._left_micros

    @property
    def _left_micros(self) -> int:
        return self.cap_micros - self.spent_micros - self.reserved_micros - self.lent_micros
