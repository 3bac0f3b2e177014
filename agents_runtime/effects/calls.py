"""One model call: replayed if the journal has it; otherwise reserved, attempted, settled and retried."""

import asyncio
import itertools
import logging
import random
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass

from pydantic import BaseModel

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import CallReserved, CallReused, CallSettled
from agents_runtime.core.model import Fault, Finish, Model, Prompt, ProviderError
from agents_runtime.core.outcome import StopReason
from agents_runtime.effects import billing, tracing
from agents_runtime.effects.budget import USEFUL_OUTPUT_TOKENS, Budget, Reservation
from agents_runtime.effects.halt import Halt
from agents_runtime.effects.limits import RunLimits
from agents_runtime.effects.live_text import LiveText
from agents_runtime.effects.recorder import Recorder

logger = logging.getLogger(__name__)

_ENDINGS = {
    Fault.PASSING: (StopReason.PROVIDER_DOWN, "The model's provider stayed down"),
    Fault.THROTTLED: (StopReason.PROVIDER_REFUSED, "Your own key stayed over its provider's limits"),
    Fault.PERMANENT: (StopReason.PROVIDER_REFUSED, "The model's provider refused the call"),
    Fault.CONTEXT_OVERFLOW: (StopReason.CONTEXT_OVERFLOW, "The prompt is too long for the model"),
}


@dataclass(frozen=True)
class Call:
    key: str
    step: str
    title: str
    role: str
    model: Model
    prompt: Prompt
    max_output_tokens: int | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    finish: Finish


class PaidReply(BaseModel):
    """A reply that an earlier run paid for. It stands in for a call with the same key and the same prompt."""

    prompt: list[str]
    text: str
    finish: Finish


def room_for_reply(model: Model, prompt: Prompt) -> int:
    return min(model.spec.max_output_tokens, model.spec.context_tokens - prompt.likely_tokens)


class Caller:
    def __init__(
        self, recorder: Recorder, budget: Budget, halt: Halt, limits: RunLimits, paid: Mapping[str, PaidReply]
    ) -> None:
        self._paid = paid
        self._recorder = recorder
        self._budget = budget
        self._halt = halt
        self._limits = limits

    async def call(self, call: Call) -> Reply:
        if recorded := self._recorder.find(call.key):
            return Reply(recorded.private["text"], recorded.private["finish"])
        if (paid := self._paid.get(call.key)) and paid.prompt == self._recorder.describe(call.prompt)["prompt"]:
            reused = CallReused(step=call.step, title=call.title, role=call.role, text=paid.text)
            await self._recorder.record(call.key, reused, **paid.model_dump())
            return Reply(paid.text, paid.finish)
        names = (f"{call.key}.{number}" for number in itertools.count(1))
        unused_names = (name for name in names if not self._recorder.find(name))
        output_tokens = _output_limit(call)
        for failures in itertools.count(1):
            try:
                return await self._attempt(call, next(unused_names), output_tokens)
            except ProviderError as error:
                if error.fault not in (Fault.PASSING, Fault.THROTTLED) or failures >= self._limits.attempts:
                    reason, summary = _ENDINGS[error.fault]
                    raise EndRun(reason, f"{summary}: {error}.") from error
                backoff_s = self._limits.first_backoff_s * 2 ** (failures - 1) * random.uniform(0.75, 1.25)
                async with self._halt.interruptible():
                    await asyncio.sleep(min(max(backoff_s, error.retry_after_s), self._limits.longest_wait_s))
        raise AssertionError("unreachable")

    async def _attempt(self, call: Call, name: str, output_tokens: int) -> Reply:
        price = call.model.spec.price
        async with AsyncExitStack() as held:
            charged_micros = overrun_micros = 0
            async with self._halt.interruptible():
                reservation = await self._budget.reserve(
                    price, prompt_tokens=call.prompt.most_tokens, output_tokens=output_tokens
                )
                held.callback(
                    lambda: self._budget.settle(
                        reservation, charged_micros=charged_micros, overrun_micros=overrun_micros
                    )
                )
                await held.enter_async_context(call.model.slot())
            self._halt.check()
            settled, result = await self._send(call, name, reservation)
            if isinstance(result, Reply):
                await self._recorder.record(call.key, settled, text=result.text, finish=result.finish)
            else:
                await self._recorder.record(settlement_key(name), settled)
            charged_micros, overrun_micros = settled.charged_micros, billing.overrun_micros(settled)
            if isinstance(result, EndRun):
                self._halt.wind_down(result)  # before the money is released, or a sibling would start on it
        if isinstance(result, Reply):
            return result
        raise result

    async def _send(self, call: Call, name: str, reservation: Reservation) -> tuple[CallSettled, Reply | Exception]:
        reserved = CallReserved(
            call=name,
            step=call.step,
            title=call.title,
            role=call.role,
            model=call.model.spec.name,
            price=call.model.spec.price,
            max_output_tokens=reservation.output_tokens,
            reserved_micros=reservation.micros,
        )
        await self._recorder.record(name, reserved, **self._recorder.describe(call.prompt))
        live = LiveText(self._recorder, name)
        with tracing.of_call(reserved, call.model.spec.api, is_closed=self._recorder.is_closed) as span:
            settled, result = await self._stream(call, reserved, reservation, live)
            span.call_settled(settled, call.prompt, live.text, result.finish if isinstance(result, Reply) else None)
        return settled, result

    async def _stream(
        self, call: Call, reserved: CallReserved, reservation: Reservation, live: LiveText
    ) -> tuple[CallSettled, Reply | Exception]:
        sent = False
        try:
            async with live.published(), self._halt.interruptible():
                sent = True
                completion = await call.model.stream(
                    call.prompt, max_output_tokens=reservation.output_tokens, on_text=live.write
                )
        except ProviderError as error:
            return billing.failed(reserved, call.prompt, live.text, str(error)), error
        except EndRun as halted:
            unsent = CallSettled(call=reserved.call, outcome="stopped")
            return billing.charge(reserved, "stopped", call.prompt, live.text, None) if sent else unsent, halted
        starved = completion.finish == "truncated" and reservation.shrunk
        settled = billing.charge(reserved, "starved" if starved else "answered", call.prompt, live.text, completion)
        if settled.detail:
            logger.warning(
                "%s overran its limit of %d tokens: %s", reserved.model, reservation.output_tokens, settled.usage
            )
        if starved:
            return settled, EndRun(StopReason.CAP_REACHED, "What was left of the cap did not cover a whole reply.")
        return settled, Reply(live.text, completion.finish)


def settlement_key(attempt: str) -> str:
    """Where an attempt that gave no reply is settled. One that did is settled under the key of its call."""
    return f"{attempt}:settled"


def _output_limit(call: Call) -> int:
    room = room_for_reply(call.model, call.prompt)
    wanted = min(call.max_output_tokens or call.model.spec.max_output_tokens, call.model.spec.max_output_tokens)
    if room < min(wanted, USEFUL_OUTPUT_TOKENS):
        raise EndRun(
            StopReason.CONTEXT_OVERFLOW,
            f"The prompt of {call.title!r} is about {call.prompt.likely_tokens:,} tokens, which leaves no room for a "
            f"reply in the {call.model.spec.context_tokens:,} that {call.model.spec.name} can hold.",
        )
    return min(wanted, room)
