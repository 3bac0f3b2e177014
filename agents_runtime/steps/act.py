"""`act`: a role works at a task one move at a time. A move uses a tool, or delegates to a sub-team."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from agents_runtime.core.errors import EndRun
from agents_runtime.core.model import Function
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.tools import Tool
from agents_runtime.language import moves, relevance
from agents_runtime.language.counts import Count, between
from agents_runtime.language.moves import Move
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.steps import skills, tooling, window
from agents_runtime.steps.agent import FIND_TOOLS, FINISH, Agent, Exchange
from agents_runtime.steps.asking import NoUsableReply, ask
from agents_runtime.steps.base import Name, Step, Steps, inspect_in_order, run_in_order
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.roles import Label, display_name
from agents_runtime.steps.scope import BUYER, Scope
from agents_runtime.steps.talk.pool import last_word

MAX_TASK_CHARS = 1_500
SAME_MOVES = 3  # the second is warned of

_WARNING = "You have made this very move before, with the same result. Do something else, or finish."
_SETBACKS = (StopReason.UNUSABLE_REPLY, StopReason.CHECK_FAILED, StopReason.REVIEW_REJECTED, StopReason.GAVE_UP)
_ENDINGS = {
    "finished": "finished",
    "max_steps": "reached the limit on steps",
    "no_progress": "was stopped for repeating a move that changed nothing",
    "unusable_reply": "gave no usable move",
}


class SubTeam(Section):
    does: str = Field(min_length=1, max_length=500)
    steps: Steps


class Brief(Section):
    role: str
    task: Template
    tools: tuple[str, ...] = Field((), max_length=100)
    to: dict[Label, SubTeam] = Field({}, max_length=20)
    item: Name = Field("task", alias="as")  # what a sub-team's steps call their task
    planner: str | None = None
    min_steps: int = Field(0, ge=0, le=1_000)
    max_steps: Annotated[Count, between(1, 1_000)] = Count(50)
    max_tools: int = Field(8, ge=1, le=100)
    max_tokens: Annotated[Count, between(1, 1_000_000)] | None = None
    history_tokens: int = Field(window.DEFAULT_HISTORY_TOKENS, ge=100, le=1_000_000)


class Act(Step):
    kind = "act"

    act: Brief

    @property
    def speakers(self) -> Sequence[str]:
        return [role for role in (self.act.planner, self.act.role) if role]

    @property
    def nested(self) -> Sequence[Step]:
        return [step for team in self.act.to.values() for step in team.steps]

    @property
    def runs_code(self) -> bool:
        return bool(self.act.tools)

    def inspect_own(self, lint: Lint) -> set[str]:
        brief, lint = self.act, lint.at("act")
        lint.at("role").role(brief.role)
        if brief.planner:
            lint.at("planner").role(brief.planner)
        lint.at("task").uses(brief.task)
        lint.at("max_steps").uses(brief.max_steps.expression)
        lint.at("max_tokens").uses(brief.max_tokens.expression if brief.max_tokens else None)
        for at, name in enumerate(brief.tools):
            lint.at("tools", at).tool(name)
        if not (brief.tools or brief.to):
            lint.fault("has nothing to act with. Add `tools`, or sub-teams under `to`.")
        if brief.to:
            lint.at("as").names(brief.item)
        for name, team in brief.to.items():
            if name in (FINISH.name, FIND_TOOLS.name, *brief.tools):
                lint.at("to", name).fault(f"{name!r} is the name of a tool. Choose another name.")
            inspect_in_order(team.steps, lint.seeing({brief.item}).at("to", name, "steps"))
        return set()

    async def perform(self, scope: Scope) -> dict[str, Any]:
        task = self.act.task.render(scope.visible)
        if scope.revision:
            task += f"\n\nAn earlier attempt was not accepted. {scope.revision.feedback}"
        agent = Agent(task, self.act.history_tokens)
        ended, answer = await self._work(scope, agent)
        count = len(agent.exchanges)
        told = f"{self._actor(scope)} {_ENDINGS[ended]}, after {count} move{'s' * (count != 1)}."
        await scope.mark_openly("ended", "work_ended", told, reason=ended, steps=count)
        steps = [
            {"tool": each.move.tool, "arguments": each.move.arguments, "ok": each.ok, "output": each.output}
            for each in agent.exchanges
        ]
        return {"answer": answer, "ended": ended, "steps": steps}

    async def _work(self, scope: Scope, agent: Agent) -> tuple[str, str | None]:
        sightings: Counter[bytes] = Counter()
        versions = 0  # of the files
        for number in range(1, self.act.max_steps.evaluate(scope.visible) + 1):
            tools = await self._tools(scope, number)
            try:
                move = await self._next_move(scope, agent, number, self._functions(tools))
            except NoUsableReply:
                return "unusable_reply", None
            if move.tool == FINISH.name:
                return "finished", move.arguments["answer"]
            before = scope.workspace.snapshot()
            exchange = await self._make(scope, number, move, tools)
            versions += bool(scope.workspace.changes_since(before))
            sightings[sight := hashlib.sha256(f"{versions}{move.text}{exchange.heard}".encode()).digest()] += 1
            agent.exchanges.append(replace(exchange, warning=_WARNING) if sightings[sight] > 1 else exchange)
            if sightings[sight] == SAME_MOVES:
                return "no_progress", None
        return "max_steps", None

    async def _tools(self, scope: Scope, number: int) -> dict[str, Tool]:
        """Asked at each move, since a sub-team may have made a skill."""
        wanted = self.act.tools
        made = await skills.as_tools(scope, f"skills{number}") if skills.SKILLS in wanted else {}
        granted = {name: tool for name, tool in tooling.granted(scope).items() if tool.is_among(wanted)}
        return {name: tool for name, tool in (made | granted).items() if name not in (FINISH.name, FIND_TOOLS.name)}

    def _functions(self, tools: Mapping[str, Tool]) -> dict[str, Function]:
        return {name: Function(name, tool.description, tool.parameters) for name, tool in tools.items()} | {
            name: moves.taking_text(name, team.does, "task", MAX_TASK_CHARS) for name, team in self.act.to.items()
        }

    async def _next_move(self, scope: Scope, agent: Agent, number: int, functions: dict[str, Function]) -> Move:
        brief = self.act
        if brief.planner:
            planning = agent.planning(brief.planner, agent.relevant(functions, brief.max_tools))
            try:
                advice, _ = await ask(scope, f"plan{number}", planning)
                agent.plan, agent.criticism = advice["plan"], advice.get("criticism", "")
            except NoUsableReply as ending:
                await scope.notify(f"plan{number}:skipped", f"{ending.detail} The plan stays as it was.")
        offered = agent.relevant(functions, brief.max_tools)
        if number > brief.min_steps or not offered:
            offered.append(FINISH)
        question = agent.moving(
            brief.role,
            offered,
            functions | {each.name: each for each in offered},
            is_native=scope.model_of(brief.role).spec.calls_tools and brief.role not in scope.people,
            max_tokens=brief.max_tokens.evaluate(scope.visible) if brief.max_tokens else None,
        )
        return (await ask(scope, f"move{number}", question))[0]

    async def _make(self, scope: Scope, number: int, move: Move, tools: Mapping[str, Tool]) -> Exchange:
        if move.tool in self.act.to:
            return await self._delegate(scope, number, move)
        if move.tool == FIND_TOOLS.name:
            descriptions = {name: each.description for name, each in self._functions(tools).items()}
            found = relevance.ranked(move.arguments["query"], descriptions)[: (self.act.max_tools + 1) // 2]
            return Exchange(move, True, f"The nearest are now among your tools: {', '.join(found)}.")
        if scope.people.get(self.act.role, BUYER) != BUYER:  # the buyer waived approval for a team, not for a guest
            scope = replace(scope, grants=scope.grants.model_copy(update={"unasked": ()}))
        used = await tooling.use_tool(
            scope,
            f"use{number}",
            tools[move.tool],
            move.arguments,
            role=self._actor(scope),
            is_open=not scope.roles[self.act.role].replies,
        )
        return Exchange(move, used.ok, used.output)

    async def _delegate(self, scope: Scope, number: int, move: Move) -> Exchange:
        """A sub-team that fails says so to its manager, and leaves the files as they were."""
        task, before = move.arguments["task"], scope.workspace.snapshot()
        told = f"{self._actor(scope)} gives {move.tool} a task: {task}"
        await scope.mark(f"delegated{number}", "task_delegated", told, to=move.tool, task=task)
        own = replace(scope.item(number - 1, {self.act.item: task}), revision=None)
        try:
            output = await run_in_order(self.act.to[move.tool].steps, own)
        except EndRun as ending:
            if ending.reason not in _SETBACKS:
                raise
            scope.world.halt.check()
            scope.workspace.restore(before)
            await scope.notify(f"delegated{number}:failed", f"{move.tool} could not do its task. {ending.detail}")
            return Exchange(move, False, ending.detail)
        return Exchange(move, True, last_word(output, tooling.SHOWN_OUTPUT_CHARS))

    def _actor(self, scope: Scope) -> str:
        return display_name(self.act.role, scope.roles[self.act.role])
