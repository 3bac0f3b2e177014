"""Runs and watchers on a deployment whose processes are killed, frozen and restarted, with a model that fails."""

import asyncio
import io
import random
import signal
import zipfile
from collections import Counter
from contextlib import suppress

import psycopg
import redis

from benchmarks import mock_model
from tests.support.crowd import Program, in_turn
from tests.support.teams import THREE_FILES, team

WORKERS = ("worker-1", "worker-2")
LEASE_S = 4
CALL_MICROS = 300  # for the mock's usage, at the price below
CREDIT_MICROS = 100_000_000
MODELS = """
providers: {{mock: {{url: "{url}"}}}}
models: {{mock: {{provider: mock, price: {{input: 1, output: 2}}, deadline_s: 4}}}}
tiers: {{smart: mock, fast: mock}}
"""
PARALLEL_AND_CHECKED = team("""
    - id: all
      parallel:
        - {id: one, role: writer, ask: one, writes: one.txt, max_tokens: 200}
        - {id: two, role: writer, ask: two, writes: two.txt, max_tokens: 200, check: {run: test -s two.txt}}
""", name="checked")  # fmt: skip
# The template, its cap, and the calls that it takes to succeed. The last reaches its cap first.
ORDERS = [(THREE_FILES, 100_000, 3), (PARALLEL_AND_CHECKED, 50_000, 2), (in_turn(4), 50_000, 4), (in_turn(9), 2_500, 9)]
CHARGED_TWICE = r"""
SELECT run_id FROM runs_call WHERE outcome = 'answered'
GROUP BY run_id, regexp_replace(key, '\.\d+$', '') HAVING count(*) > 1
"""


def settings(model_url):
    return mock_model.settings(model_url) | {"AGENTSTORE_LEASE_S": str(LEASE_S), "AGENTSTORE_EMBEDDER": "off"}


class Chaos:
    def __init__(self, deployment, model_url, *, seed):
        self._deployment, self._supervisor, self._chance = deployment, deployment.supervisor, random.Random(seed)
        self.faults, self.endings, self.calls, self.events = Counter(), Counter(), Counter(), 0
        self._settings = deployment.environment("desk")
        for name in ("web", *WORKERS):
            deployment.environment(name)
            (deployment.folder / name / "models.yaml").write_text(MODELS.format(url=model_url))

    def run(self, *, runs, buyers, seconds, calm_s):
        """The launches are spread over `seconds`. Raises AssertionError for any promise that was broken."""
        self._deployment.start_store(WORKERS)
        made = (self._deployment.command("user", f"{n}@example.com", "--credit", "100") for n in range(buyers))
        self.tokens = [printed.splitlines()[-1] for printed in made]
        asyncio.run(self._run(runs, seconds, calm_s))
        with psycopg.connect(self._settings["DATABASE_URL"]) as database:
            assert database.execute("SELECT count(*), count(ended_at) FROM runs_run").fetchone() == (runs, runs)
            assert database.execute(CHARGED_TWICE).fetchall() == []
        return self._deployment.command("audit")

    async def _run(self, runs, seconds, calm_s):
        programs = [Program(self._deployment.url, token) for token in self.tokens]
        offers = [(each, await each.save(order[0]), *order[1:]) for each in programs for order in ORDERS]
        async with asyncio.TaskGroup() as group:
            tending = group.create_task(self._tend())
            buying = [
                group.create_task(self._buy(*self._chance.choice(offers), seconds * n / runs, stops=n % 10 == 9))
                for n in range(runs)
            ]
            await self._do_harm(until=asyncio.get_running_loop().time() + seconds, calm_s=calm_s)
            paid = Counter()
            for program, *watched in await asyncio.gather(*buying):
                paid[program] += await self._check(program, *watched)
            for program in programs:
                assert await program.read("wallet") == {
                    "available_micros": CREDIT_MICROS - paid[program],
                    "held_micros": 0,
                }
            tending.cancel()
        self.retries = sum(program.retries for program in programs)

    async def _tend(self):
        while True:
            self._supervisor.tend()
            await asyncio.sleep(0.1)

    async def _buy(self, program, slug, cap_micros, calls, after_s, *, stops):
        await asyncio.sleep(after_s)
        run_id, seen = await program.launch(slug, cap_micros), []
        async for event, _ in program.events(run_id):
            seen.append(event)
            if stops and event["seq"] == 4:
                await program.send("POST", f"runs/{run_id}/stop")
        return program, run_id, calls, seen

    async def _check(self, program, run_id, calls, seen):
        run, receipt = await program.read(f"runs/{run_id}"), await program.read(f"runs/{run_id}/receipt")
        assert seen == (await program.read(f"runs/{run_id}/events"))["results"]
        assert run["paid_micros"] == sum(call["charged_micros"] for call in receipt["calls"]) <= run["cap_micros"]
        assert not any(call["charged_micros"] for call in receipt["calls"] if call["outcome"] in ("lost", "failed"))
        if run["status"] == "succeeded":
            assert run["paid_micros"] == calls * CALL_MICROS
        if run["files"]:
            archive = zipfile.ZipFile(io.BytesIO((await program.send("GET", f"runs/{run_id}/archive")).content))
            assert [len(archive.read(name).strip()) for name in run["files"]] == [mock_model.REPLY_CHARS] * len(
                run["files"]
            )
        self.endings[run["stop_reason"]] += 1
        self.calls.update(call["outcome"] for call in receipt["calls"])
        self.events += len(seen)
        return run["paid_micros"]

    async def _do_harm(self, *, until, calm_s):
        """In rounds, each of which has every kind of harm once, in a new order."""
        kinds = ["kill worker", "kill web", "freeze worker", "restart postgres", "kill valkey", "flush valkey"]
        while True:
            for kind in self._chance.sample(kinds, len(kinds)):
                await asyncio.sleep(calm_s)
                await self._harm(*kind.replace("worker", self._chance.choice(WORKERS)).split())
                self.faults[kind] += 1
            if asyncio.get_running_loop().time() >= until:
                return

    async def _harm(self, how, name):
        while (process := self._supervisor.process_of(name)).poll() is not None:
            await asyncio.sleep(0.1)
        if how == "kill":
            process.kill()
        elif how == "restart":
            process.send_signal(self._chance.choice([signal.SIGINT, signal.SIGQUIT]))  # the second is a crash
        elif how == "freeze":
            process.send_signal(signal.SIGSTOP)
            try:
                await asyncio.sleep(LEASE_S + 2)
            finally:
                process.send_signal(signal.SIGCONT)
        else:
            while not self._flushed():
                await asyncio.sleep(0.1)

    def _flushed(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self._settings["REDIS_URL"], retry=None) as broker:
            return broker.flushall()
        return False
