"""Many runs at once on one store, each watched over a websocket, with a model that streams for 2 s a call.

    python -m benchmarks.load [crowd] [latency] [fairness]

The store, its database, the model and the watchers all share the machine.
"""

import asyncio
import random
import sys
import time
from collections import defaultdict
from datetime import datetime

import httpx2

from benchmarks.stores import in_ms, throw_away
from tests.support.crowd import Program, in_turn
from tests.support.store import Store

BUYERS = 20
CROWD, STEADY, FLOOD = 500, 100, 1_000
WARM_UP_S, MEASURED_S = 20, 60
PROCESSES = ("web", "worker", "scheduler")
CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"


async def buyers(store: Store, count: int, *, calls: int) -> list[tuple[Program, str]]:
    """Each with a team of that many calls in turn."""
    programs = [Program(store.url, store.customer(f"{calls}-{n}@example.com", "100").token) for n in range(count)]
    return [(program, await program.save(in_turn(calls))) for program in programs]


async def crowd(store: Store) -> None:
    people, watched, most = await buyers(store, BUYERS, calls=20), set[str](), defaultdict[str, float](float)
    launching = asyncio.Semaphore(4)
    processes = [*map(store.child, PROCESSES), *store.child("scheduler").children()]

    async def one(program: Program, team: str) -> str:
        async with launching:
            run_id = await program.launch(team)
        async for event, _ in program.events(run_id):
            if event["type"] == "call.reserved":
                watched.add(run_id)
        watched.remove(run_id)
        return str(event["status"])

    began, all_of_them = time.monotonic(), asyncio.gather(*(one(*people[n % BUYERS]) for n in range(CROWD)))
    with store.database() as database:
        while not all_of_them.done():
            now = {
                "runs": len(watched),
                "bytes": sum(each.memory_info().rss for each in processes),
                "connections": database.execute(CONNECTIONS).fetchone()[0],
            }
            most.update({name: max(most[name], value) for name, value in now.items()})
            await asyncio.sleep(0.5)
    calls = httpx2.get(f"{store.settings['AGENTSTORE_MODEL_URL']}/counts", trust_env=False).json()
    print(f"Under way and watched at once: {most['runs']}. Calls at once: {calls['most_open']}.")
    print(f"Succeeded: {all_of_them.result().count('succeeded')} of {CROWD}, in {time.monotonic() - began:.0f} s.")
    print(f"Resident, at most: {most['bytes'] / 1e6:,.0f} MB. Database connections, at most: {most['connections']}.")
    print(f"Requests and sockets tried again: {sum(program.retries for program, _ in people)}.")


async def latency(store: Store) -> None:
    """Each lane launches a run when its last has ended. One run in three is stopped."""
    people, seen, chance = await buyers(store, BUYERS, calls=10), defaultdict[str, list[float]](list), random.Random(0)
    counted_from = time.time() + WARM_UP_S

    def note(what: str, since: float, until: float) -> None:
        if counted_from <= since < counted_from + MEASURED_S:
            seen[what].append(until - since)

    async def stop(program: Program, run_id: str) -> float:
        await asyncio.sleep(chance.uniform(5, 18))
        asked_at = time.time()
        await program.send("POST", f"runs/{run_id}/stop")
        return asked_at

    async def lane(program: Program, team: str) -> None:
        await asyncio.sleep(chance.uniform(0, WARM_UP_S))
        while (launched_at := time.time()) < counted_from + MEASURED_S:
            run_id = await program.launch(team)
            stopping = asyncio.create_task(stop(program, run_id)) if chance.random() < 1 / 3 else None
            async for event, heard_at in program.events(run_id):
                if event["seq"] <= 2:
                    note(
                        "Launch to the worker's first event" if event["seq"] == 2 else "Launch to first event",
                        launched_at,
                        heard_at,
                    )
                else:
                    note("Event to watcher", datetime.fromisoformat(event["at"]).timestamp(), heard_at)
            if stopping:
                note("Stop to stopped", await stopping, heard_at)

    def cpu_s() -> dict[str, float]:
        return {name: sum(store.child(name).cpu_times()[:2]) for name in PROCESSES}

    lanes = asyncio.gather(*(lane(*people[n % BUYERS]) for n in range(STEADY)))
    await asyncio.sleep(WARM_UP_S)
    before = cpu_s()
    await asyncio.sleep(MEASURED_S)
    busy = [f"{name} {(used - before[name]) / MEASURED_S:.0%}" for name, used in cpu_s().items()]
    await lanes
    print(*(f"{what}: {in_ms(times)}." for what, times in sorted(seen.items())), sep="\n")
    print(f"Of one core: {', '.join(busy)}.")


async def fairness(store: Store) -> None:
    (flooder, long_team), (latecomer, team) = *await buyers(store, 1, calls=60), *await buyers(store, 1, calls=3)

    async def timed(when: str) -> None:
        began, heard = time.time(), dict[str, float]()
        async for event, heard_at in latecomer.events(await latecomer.launch(team)):
            heard.setdefault(event["type"], heard_at - began)
        print(f"{when}, three calls: text in {heard['call.text']:.1f} s, the end in {heard['run.ended']:.1f} s.")

    async def flood() -> None:
        for _ in range(FLOOD // 4):
            await flooder.launch(long_team)

    await timed("On a store that has just started")
    await timed("Alone")
    await asyncio.gather(*(flood() for _ in range(4)))
    with store.database() as database:
        counts = dict(database.execute("SELECT status, count(*) FROM runs_run GROUP BY status").fetchall())
    await timed(f"Behind another buyer's {counts['running']} running and {counts['queued']} queued")


def main() -> None:
    parts = {each.__name__: each for each in (crowd, latency, fairness)}
    for name in sys.argv[1:] or parts:
        with throw_away(seconds_a_call=2) as store:
            asyncio.run(parts[name](store))


if __name__ == "__main__":
    main()
