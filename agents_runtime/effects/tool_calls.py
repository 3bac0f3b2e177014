"""One attempt at a tool: paid for first if it has a price, announced, and cut by Stop or its deadline."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable

from agents_runtime.core.errors import BadInput, EndRun, Unavailable
from agents_runtime.core.events import CallOutcome, CallReserved, CallSettled, Recorded, ToolCalled
from agents_runtime.core.money import Price
from agents_runtime.core.outbound import Unreachable
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.effects import tracing
from agents_runtime.effects.calls import settlement_key
from agents_runtime.effects.world import World

Keep = Callable[[ToolResult], Awaitable[None]]


async def attempt(
    world: World, name: str, called: ToolCalled, tool: Tool, use: ToolUse, keep: Keep, *, is_open: bool
) -> None:
    """The result is kept before it is charged, so a crash between the two is the platform's loss."""
    world.halt.check()
    if not tool.price_micros:
        await keep(await _run(world, name, called, tool, use, is_open=is_open))
        return
    async with world.halt.interruptible():
        reservation = await world.budget.reserve_price(tool.price_micros)
    bills = (f"{called.call}:price{number}" for number in itertools.count(1))
    charged_micros, bill = 0, next(bill for bill in bills if not world.recorder.find(bill))

    async def settle(outcome: CallOutcome, micros: int) -> None:
        nonlocal charged_micros
        await world.recorder.record(
            settlement_key(bill), CallSettled(call=bill, outcome=outcome, charged_micros=micros)
        )
        charged_micros = micros

    try:
        await world.recorder.record(bill, _reserved(bill, called, tool))
        try:
            result = await _run(world, name, called, tool, use, is_open=is_open)
        except EndRun:
            await settle("stopped", 0)
            raise
        await keep(result)
        await (settle("answered", tool.price_micros) if result.ok else settle("failed", 0))
    finally:
        world.budget.settle(reservation, charged_micros=charged_micros)


def unsent_key(attempt: str) -> str:
    """Marks an attempt that was announced and is known not to have begun."""
    return f"{attempt}:unsent"


def _reserved(bill: str, called: ToolCalled, tool: Tool) -> CallReserved:
    return CallReserved(
        call=bill,
        step=called.step,
        title=f"One use of {tool.name}",
        role=called.role or "Tool",
        model=tool.name,
        price=Price.flat(input=0, output=0),
        max_output_tokens=0,
        reserved_micros=tool.price_micros,
        is_tool=True,
    )


async def _run(world: World, name: str, called: ToolCalled, tool: Tool, use: ToolUse, *, is_open: bool) -> ToolResult:
    await world.recorder.record(name, called, is_open=is_open)
    try:
        world.halt.check()  # a pause is learnt of by writing to the journal
    except EndRun:
        await world.recorder.record(unsent_key(name), Recorded(step=called.step))
        raise
    with tracing.of_tool(called, is_closed=world.recorder.is_closed) as span:
        span.tool_returned(called, result := await _within_limits(world, tool, use))
    return result


async def _within_limits(world: World, tool: Tool, use: ToolUse) -> ToolResult:
    try:
        async with world.halt.interruptible(), asyncio.timeout(world.limits.tool_s):
            return await tool.run(use)
    except TimeoutError:
        doubt = " It may still have had its effect." if tool.acts(use.arguments) else ""
        return ToolResult(f"{tool.name} gave no result in {world.limits.tool_s:g} seconds.{doubt}", ok=False)
    except (Unreachable, BadInput) as error:
        return ToolResult(str(error), ok=False)
    except Unavailable as error:
        raise EndRun(StopReason.SANDBOX_UNAVAILABLE, str(error)) from error
