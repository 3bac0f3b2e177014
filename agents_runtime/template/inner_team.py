"""`team`: runs a team that was written during the run. Its failure is an output, for the outer team to act on."""

import asyncio
from contextlib import AbstractAsyncContextManager
from contextvars import ContextVar
from dataclasses import asdict, replace
from typing import Any

from agents_runtime.core.errors import BadInput, EndRun
from agents_runtime.core.events import Asked, FilesPlanned
from agents_runtime.core.keys import is_within, position_of
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip
from agents_runtime.effects.halt import Halt
from agents_runtime.language.bounds import RenderError, timed
from agents_runtime.language.rendering import Template
from agents_runtime.steps.base import Step, run_in_order
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.people import answer_key
from agents_runtime.steps.scope import Scope
from agents_runtime.template.input_files import paths_in, require_files
from agents_runtime.template.inputs import chosen, typed
from agents_runtime.template.team import Team, parse_team
from agents_runtime.workspace.files import BadFile, Workspace, clean_path

MAX_DEPTH = 2
MAX_TEAM_CHARS = 32_000
SHOWN_FILE_CHARS = 4_000

# Any other ending, such as Stop, the cap or a wait for a person, is the whole run's.
_OWN_FAULTS = {
    StopReason.CHECK_FAILED,
    StopReason.CONTEXT_OVERFLOW,
    StopReason.FILE_CONFLICT,
    StopReason.GAVE_UP,
    StopReason.LIMIT_REACHED,
    StopReason.REVIEW_REJECTED,
    StopReason.TEMPLATE_ERROR,
    StopReason.UNUSABLE_REPLY,
}
_depth: ContextVar[int] = ContextVar("depth", default=0)


class InnerTeam(Step):
    kind = "team"

    team: Template
    goal: Template = Template("{{ goal }}")
    inputs: dict[str, Template] = {}
    into: Template | None = None  # the folder that keeps its files, if it succeeds

    @property
    def runs_code(self) -> bool:
        return True

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("team").uses(self.team)
        lint.at("goal").uses(self.goal)
        lint.at("into").path(self.into)
        for name, template in self.inputs.items():
            lint.at("inputs", name).uses(template)
        return set()

    async def perform(self, scope: Scope) -> dict[str, Any]:
        try:
            team = await read_team(self.team.render(scope.visible))
            inner = self._scope_of(team, scope)
        except BadInput as error:
            return await _report(scope, {"failed": "invalid", "problem": str(error)})
        # Where a failure cuts parallel branches is a matter of timing, so one that is on record is not replayed.
        outcome = {} if scope.world.recorder.find(f"{scope.key}:failure") else await _run(team, inner)
        if not outcome or outcome["failed"]:
            return await _report(scope, await scope.once("failure", lambda: asyncio.sleep(0, outcome)))
        if self.into:
            folder = self.into.render(scope.visible).rstrip("/")
            try:
                await scope.save(
                    "kept", {clean_path(f"{folder}/{path}"): data for path, data in inner.workspace.items()}
                )
            except BadFile as error:
                raise RenderError(f"its files cannot be kept. {error}") from error
        return await _report(scope, outcome)

    def _scope_of(self, team: Team, outer: Scope) -> Scope:
        if _depth.get() >= MAX_DEPTH:
            raise BadInput(f"Teams run inside each other at most {MAX_DEPTH} deep.")
        with timed():
            given = {name: each.render(outer.visible) for name, each in self.inputs.items()}
        values = chosen(team.inputs, given)
        paths = paths_in(team.inputs, values).values()
        files = Workspace({path: outer.workspace[path] for path in paths if path in outer.workspace})
        require_files(team.inputs, values, files.manifest())
        inputs = typed(team.inputs, values)
        grants = team.within(outer.grants)
        project = {"earlier_goals": [], "keep_old_tests": True, "attended": outer.attended, "people": []}
        project |= {"tools": list(grants.tools), **asdict(outer.world.sandbox.offer)}
        belongings = replace(outer.world.belongings, memory=None, hiring=None)  # those are the outer team's own
        return replace(
            outer,
            world=replace(outer.world, halt=_InnerHalt(outer.world.halt), belongings=belongings),
            roles=team.roles,
            values={"goal": self.goal.render(outer.visible), "project": project, **team.facts, **inputs},
            workspace=files,
            revision=None,
            people={},
            grants=grants,
        )


async def read_team(text: str) -> Team:
    """In a thread, since other runs share this event loop. Raises BadInput."""
    if len(text) > MAX_TEAM_CHARS:
        raise BadInput(f"A team that is written during a run has at most {MAX_TEAM_CHARS:,} characters.")
    return await asyncio.to_thread(parse_team, text, source="team")


async def _run(team: Team, inner: Scope) -> dict[str, Any]:
    failed, problem = None, ""
    depth = _depth.set(_depth.get() + 1)
    try:
        await run_in_order(team.steps, inner)
    except EndRun as ending:
        if ending.reason not in _OWN_FAULTS:
            raise
        if _is_asking(inner):  # or the question would stay open, with nobody left to take its answer
            raise EndRun(StopReason.AWAITING_ANSWER, "A question of the inner team is still open.") from ending
        failed, problem = ending.reason.value, ending.detail
    finally:
        _depth.reset(depth)
    if (missing := await _withdraw_plans(inner) - set(inner.workspace)) and not failed:
        failed, problem = (
            StopReason.DELIVERY_FAULTY.value,
            f"It planned and did not write {', '.join(sorted(missing))}.",
        )
    return {
        "failed": failed,
        "problem": problem,
        "name": team.name,
        "outputs": {step.id: inner.values[step.id] for step in team.walk() if step.id in inner.values},
        "files": {path: clip(text, SHOWN_FILE_CHARS) for path, text in sorted(inner.visible["files"].items())},
    }


def _is_asking(inner: Scope) -> bool:
    recorder = inner.world.recorder
    asked = (entry.event.step for entry in recorder.entries() if isinstance(entry.event, Asked))
    return any(is_within(step, inner.key) and not recorder.find(answer_key(step)) for step in asked)


async def _withdraw_plans(inner: Scope) -> set[str]:
    """Returns the files that it planned. The verdict must not look for them among the outer team's."""
    recorder = inner.world.recorder
    own = (
        entry
        for entry in recorder.entries()
        if entry.key.startswith(f"{inner.key}/") and entry.key.endswith(":planned")
    )
    plans = {position_of(entry.event.step): entry.event for entry in own if isinstance(entry.event, FilesPlanned)}
    for plan in plans.values():
        await recorder.record(f"{plan.step}:withdrawn", FilesPlanned(step=plan.step, paths=[]))
    return {path for plan in plans.values() for path in plan.paths}


async def _report(scope: Scope, outcome: dict[str, Any]) -> dict[str, Any]:
    outcome = {"ok": not outcome["failed"], "name": None, "outputs": {}, "files": {}, **outcome}
    text = f"The team {outcome['name']} ran to its end." if outcome["ok"] else f"The team failed. {outcome['problem']}"
    await scope.mark("tried", "team_tried", clip(text, 1_000), ok=outcome["ok"], failed=outcome["failed"])
    return outcome


class _InnerHalt(Halt):
    """A fault in one of the inner team's branches winds down that team, and not the run."""

    def __init__(self, outer: Halt) -> None:
        super().__init__()
        self._outer = outer

    def wind_down(self, cause: EndRun) -> None:
        if cause.reason in _OWN_FAULTS:
            super().wind_down(cause)
        else:
            self._outer.wind_down(cause)

    def check(self) -> None:
        self._outer.check()
        super().check()

    def interruptible(self) -> AbstractAsyncContextManager[None]:  # type: ignore[override]
        return self._outer.interruptible()
