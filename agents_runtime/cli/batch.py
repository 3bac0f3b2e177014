"""Runs cases in this process, under one cap."""

import asyncio
import signal
import tempfile
import time
from argparse import Namespace
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from agents_runtime.cli import options, progress
from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import RunEnded
from agents_runtime.core.journal import JournalLost
from agents_runtime.core.money import format_usd
from agents_runtime.effects.halt import Halt
from agents_runtime.engine.order import Means, Order
from agents_runtime.engine.run import advance_alone
from agents_runtime.evals import attempts, figures, reading
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.batch_folder import BatchFolder, CaseFolder, Conditions, Progress
from agents_runtime.evals.marks import Unscorable
from agents_runtime.evals.suite import Case, Suite
from agents_runtime.language.sections import suggest
from agents_runtime.providers import settings
from agents_runtime.providers.connections import Connections
from agents_runtime.sandbox.bubblewrap import Bubblewrap, require_sandbox
from agents_runtime.standalone import belongings, hiring, models
from agents_runtime.template import Team

MAX_AT_ONCE = 64

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    suite: Suite  # the whole of it
    cases: tuple[Case, ...]  # those that were asked for
    case_cap_micros: int
    cap_micros: int | None
    out: Path | None
    inputs: dict[str, str] = field(default_factory=dict)  # each for the teams that have it
    every: int = 1
    at_once: int = 1

    @classmethod
    def of(cls, arguments: Namespace, *teams: Team) -> "Plan":
        """From the options of `add_batch_options`. Raises BadInput."""
        suite, cap, each = _suite_named(arguments.suite), arguments.cap, arguments.case_cap
        plan = cls(
            suite,
            suite.sample(every=arguments.every, limit=arguments.limit).cases,
            suite.case_cap_micros if each is None else options.dollars(each, "--case-cap"),
            None if cap is None else options.dollars(cap, "--cap"),
            arguments.out,
            _inputs(getattr(arguments, "input", ()), teams),
            arguments.every,
            arguments.at_once,
        )
        if plan.at_once > MAX_AT_ONCE:
            raise BadInput(f"--at-once can be at most {MAX_AT_ONCE}.")
        if plan.cap_micros is not None and plan.cap_micros < (most := max(map(plan.most_micros, plan.cases))):
            needed = format_usd(most)
            raise BadInput(f"--cap is less than the {needed} that one case sets aside. Raise it, or lower --case-cap.")
        specs = models.specs(settings.configured())
        for team in teams:
            hiring.require_hireable(team)
            toolbox = belongings.clean_room(team, Path()).tools
            asyncio.run(
                attempts.require_measurable(team, plan.cases[0], plan.case_cap_micros, specs, toolbox, plan.inputs)
            )
        return plan

    def most_micros(self, case: Case) -> int:
        return self.case_cap_micros + case.judge_cap_micros


def _inputs(pairs: Sequence[str], teams: Sequence[Team]) -> dict[str, str]:
    known = {name for team in teams for name, each in team.inputs.items() if each.type != "file"}
    given = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise BadInput(f"--input takes NAME=VALUE, and {name!r} has no '='.")
        if name not in known:
            raise BadInput(f"--input: no team here has an input {name!r} that a batch can set. {suggest(name, known)}")
        given[name] = value
    return given


def _suite_named(name: str) -> Suite:
    if name in reading.built_in_names():
        return reading.built_in(name)
    if not Path(name).exists():
        raise BadInput(f"{name!r} is neither a file nor a built-in suite. {suggest(name, reading.built_in_names())}")
    return reading.load_suite(Path(name))


class Batch:
    """A case starts only when all that is left of its own cap fits in the batch's, so no team is given less."""

    def __init__(
        self, plan: Plan, folder: BatchFolder, endpoints: settings.Endpoints, connections: Connections
    ) -> None:
        self.plan, self.folder, self.models = plan, folder, connections.models(endpoints)
        self.model = attempts.model_label({tier: each.spec for tier, each in endpoints.items()})
        self.spent_micros = folder.spent_micros()  # also by earlier commands with this folder
        self.unfinished = ""  # why no more cases are started
        self._held_micros = 0
        self._changed = asyncio.Condition()
        self._at_once = min(plan.at_once, *(each.provider.concurrency for each in endpoints.values()))
        self._halts: set[Halt] = set()
        self._is_stopped = False

    def stop(self) -> None:
        self.unfinished = self.unfinished or "It was stopped."
        self._is_stopped = True
        for halt in self._halts:
            halt.stop()

    async def measure(self, teams: Sequence[Team], cases: Sequence[Case]) -> list[list[Result]]:
        """Each team's results, in the order of the cases. Some are missing if `unfinished` is set."""
        chains = iter([(team, chain) for chain in attempts.in_series(cases) for team in teams])

        async def work() -> None:
            for team, chain in chains:
                for case in chain:
                    await self._take(team, case, f"{cases.index(case) + 1}/{len(cases)}")

        await asyncio.gather(*(work() for _ in range(self._at_once)))
        return [
            [result for case in cases if (result := self.folder.of_case(team, case).progress().result)]
            for team in teams
        ]

    async def _take(self, team: Team, case: Case, place: str) -> None:
        folder, judged = self.folder.of_case(team, case), self.folder.of_judge(team, case)
        if folder.progress().result:
            return
        before = folder.spent_micros + judged.spent_micros
        left = folder.left_of(self.plan.case_cap_micros) + judged.left_of(case.judge_cap_micros)
        if not await self._hold(left):
            return
        try:
            with folder.locked():
                result = await self._attempt(team, case, folder, judged)
            outcome = result.failure.replace("_", " ") or "passed"
            outcome += f" ({figures.MODEL_JUDGED})" if case.rubric else ""
            progress.say(f"{place} {case.id}, {team.name}: {outcome}, {format_usd(result.spent_micros)}")
        except (Unscorable, JournalLost) as error:
            self.unfinished = self.unfinished or f"{case.id}: {error}"
        finally:
            await self._release(left, folder.spent_micros + judged.spent_micros - before)

    async def run_aside(self, team: Team, goal: str, folder: CaseFolder) -> RunEnded | None:
        """A run that is no case, under the cap of one. None if `unfinished` is set."""
        before = folder.spent_micros
        if not await self._hold(left := folder.left_of(self.plan.case_cap_micros)):
            return None
        try:
            with folder.locked():
                order = folder.take_up(Order(team, goal, self.plan.case_cap_micros))
                ended = await self._advance(order, Means(self.models, folder, folder, Bubblewrap()), Halt())
            if ended.stop_reason not in attempts.INTERRUPTIONS:
                return ended
            self.unfinished = self.unfinished or f"{team.label}: {ended.detail}"
        except JournalLost as error:
            self.unfinished = self.unfinished or f"{team.label}: {error}"
        finally:
            await self._release(left, folder.spent_micros - before)
        return None

    async def _release(self, held_micros: int, spent_micros: int) -> None:
        async with self._changed:
            self._held_micros -= held_micros
            self.spent_micros += spent_micros
            self._changed.notify_all()

    async def _hold(self, micros: int) -> bool:
        def fits() -> bool:
            cap = self.plan.cap_micros
            return cap is None or self.spent_micros + self._held_micros + micros <= cap

        async with self._changed:
            await self._changed.wait_for(lambda: fits() or not self._held_micros)
            if not fits():
                self.unfinished = self.unfinished or "What is left of --cap does not cover another case."
            self._held_micros += 0 if self.unfinished else micros
            return not self.unfinished

    async def _attempt(self, team: Team, case: Case, folder: CaseFolder, judged: CaseFolder) -> Result:
        folder.keep(attempts.starting_files(case))
        order = folder.take_up(attempts.order_for(case, team, self.plan.case_cap_micros, self.plan.inputs))
        kept = belongings.clean_room(team, self.folder.room_of(team, case))
        assert kept.skills
        await attempts.give_starting_skills(case, kept.skills)
        means, halt = Means(self.models, folder, folder, Bubblewrap(), belongings=kept), Halt()
        means = replace(means, belongings=replace(kept, hiring=hiring.LocalAgency(folder, means, halt)))
        began = time.monotonic() - folder.progress().seconds
        try:
            ended = await self._advance(order, means, halt)
        finally:
            folder.note(Progress(seconds=(seconds := time.monotonic() - began)))
        folder.deliver(ended.files)
        journals = folder.journals()
        if judging := await attempts.order_for_judge(case, journals, folder):
            with judged.locked():
                await self._advance(judged.take_up(judging), Means(self.models, judged, judged, means.sandbox), Halt())
        result = await attempts.assess(
            case,
            journals,
            folder,
            means.sandbox,
            seconds=seconds,
            judged=judged.journals(),
            hired=folder.journals_of_hires(),
        )
        folder.note(Progress(seconds=seconds, result=result))
        return result

    async def _advance(self, order: Order, means: Means, halt: Halt) -> RunEnded:
        if self._is_stopped:
            halt.stop()
        self._halts.add(halt)
        try:
            return await advance_alone(order, means, halt)
        finally:
            self._halts.discard(halt)


def carry_out(plan: Plan, work: Callable[[Batch], Awaitable[T]]) -> T:
    """Starts the model, opens the folder, and lets Ctrl-C stop the batch."""

    async def with_batch(folder: BatchFolder, endpoints: settings.Endpoints) -> T:
        batch = Batch(plan, folder, endpoints, connections := Connections())
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop_signal, batch.stop)
        try:
            return await work(batch)
        finally:
            await connections.aclose()

    require_sandbox()
    with ExitStack() as stack:
        endpoints = stack.enter_context(models.served(settings.configured(), progress.say))
        model = attempts.model_label({tier: each.spec for tier, each in endpoints.items()})
        folder = BatchFolder(plan.out or Path(tempfile.mkdtemp(prefix="agentstore-batch-")))
        conditions = Conditions(
            suite=plan.suite.digest,
            model=model,
            case_cap_micros=plan.case_cap_micros,
            inputs=plan.inputs,
            every=plan.every if any(case.series for case in plan.suite.cases) else 1,
        )
        stack.enter_context(folder.opened(conditions))
        return asyncio.run(with_batch(folder, endpoints))
