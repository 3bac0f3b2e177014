import asyncio
import time

PATIENCE_S = 240  # generous, because only a failing test ever waits this long


def until(condition, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


async def eventually(condition):
    return await asyncio.to_thread(until, condition)
