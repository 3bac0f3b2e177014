import asyncio

from agents_runtime.core.current import OWNER_ID
from agents_runtime.core.slots import Slots


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


def asking(slots, inside, owner):
    async def hold():
        OWNER_ID.set(owner)
        async with slots:
            inside.append(owner)
            await asyncio.Future()

    return asyncio.create_task(hold())


async def test_a_freed_place_goes_to_whoever_holds_fewest_and_none_is_overbooked():
    slots, inside = Slots(2), []
    tasks = [asking(slots, inside, owner) for owner in (1, 1, 1, 1, 2)]
    await settle()
    assert inside == [1, 1]
    tasks[0].cancel()
    await settle()
    assert inside == [1, 1, 2]


async def test_a_waiter_that_is_cancelled_takes_no_place_with_it_even_as_its_turn_comes():
    slots, inside = Slots(1), []
    first, early, just_then, _last = (asking(slots, inside, owner) for owner in range(4))
    await settle()
    early.cancel()
    await settle()
    first.cancel()
    just_then.cancel()
    await settle()
    assert inside == [0, 3]
