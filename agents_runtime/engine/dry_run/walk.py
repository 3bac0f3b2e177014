"""Takes a team's steps as a run does, and replays them after each question that it answers itself."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from agents_runtime.core import events
from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import EndRun
from agents_runtime.core.model import ModelSpec
from agents_runtime.core.money import MAX_MICROS, Price
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip, printable
from agents_runtime.core.tools import Grants
from agents_runtime.effects.budget import Budget
from agents_runtime.effects.recorder import Recorder
from agents_runtime.engine import history, questions
from agents_runtime.engine.dry_run import games, stand_ins
from agents_runtime.engine.dry_run.clock import Clock, TimedHalt, TimedScratch
from agents_runtime.engine.dry_run.model import SHOWN_CHARS, StandInCaller
from agents_runtime.engine.dry_run.placeholders import WORD
from agents_runtime.engine.dry_run.report import DryRun, NotDone
from agents_runtime.engine.order import Means, Order, clean_goal
from agents_runtime.engine.rehearsal import Uncallable, rehearse
from agents_runtime.engine.run import root_scope
from agents_runtime.engine.terms import Terms
from agents_runtime.steps.chat import Chat
from agents_runtime.steps.scope import Scope
from agents_runtime.template import Team
from agents_runtime.template.input_files import paths_in
from agents_runtime.template.inputs import chosen
from agents_runtime.template.needs import why_missing
from agents_runtime.workspace.files import reference

MAX_FILES_CHARS = 500_000
NOTE_CHARS = 300

_MODEL = Uncallable(ModelSpec("stand-in", Price.flat(input=0, output=0), 1_000_000, 8_000, deadline_s=1))
_FAILED_STEP = re.compile(r"A template of step '(\w+)' failed")


def dry_run(team: Team, goal: str, inputs: Mapping[str, str] | None = None) -> DryRun:
    """Raises BadInput for a goal or an input that a launch would refuse. Call it outside any event loop."""
    values = chosen(team.inputs, stand_ins.inputs(team.inputs, inputs or {}))
    files = dict.fromkeys(paths_in(team.inputs, values).values(), reference(stand_ins.FILE_CONTENT))
    terms = Terms(inputs=values, files=files, attended=True, grants=Grants(tools=tuple(team.all_tools)))
    roles = {name: role.model_copy(update={"person": False}) for name, role in team.roles.items()}
    order = Order(team.model_copy(update={"roles": roles}), clean_goal(goal), 0, terms=terms)
    return asyncio.run(_Walk(order, team).to_the_end())


def _may_be_our_doing(ending: EndRun) -> bool:
    """Whether real replies might have led elsewhere."""
    if ending.reason is StopReason.UNUSABLE_REPLY:
        return not ending.detail.startswith("The rule of")
    return ending.reason in (StopReason.GAVE_UP, StopReason.DELIVERY_FAULTY) or WORD in ending.detail


class _Walk:
    def __init__(self, order: Order, team: Team) -> None:
        self._order, self._team = order, team
        self._here = stand_ins.tools_here(team)
        self._clock = Clock()
        self._scratch = scratch = TimedScratch([stand_ins.FILE_CONTENT], self._clock)
        is_code_run = any(isinstance(step, Chat) and step.runs_code for step in team.walk())
        self._caller = StandInCaller(scratch, is_code_run=is_code_run)
        belongings = Belongings(
            stand_ins.toolbox(team, self._here), skills=stand_ins.StandInRegistry(), hiring=stand_ins.StandInAgency()
        )
        models = {"smart": _MODEL, "fast": _MODEL}
        self._means = Means(models, scratch, scratch, stand_ins.StandInSandbox(), belongings=belongings)
        self._left_out: list[str] = []

    async def to_the_end(self) -> DryRun:
        while True:
            recorder, halt = Recorder(self._scratch, self._scratch.entries), TimedHalt(self._clock)
            scope = root_scope(self._order, self._means, recorder, Budget(cap_micros=MAX_MICROS), halt)
            scope = replace(scope, world=replace(scope.world, caller=self._caller))
            ending = await rehearse(self._order, scope)
            if ending is None or not self._get_past(ending):
                return self._report(scope, ending)
            if late := self._clock.overrun():
                return self._report(scope, late)

    def _get_past(self, ending: EndRun) -> bool:
        if ending.reason is StopReason.AWAITING_ANSWER:
            self._scratch.entries += map(stand_ins.answer, questions.open_questions(self._scratch.entries))
            return True
        failed = _FAILED_STEP.match(ending.detail)
        if not failed or failed[1] not in games.dependants(self._team) - set(self._left_out):
            return False
        self._left_out.append(failed[1])
        self._order = replace(self._order, team=games.skipping(self._order.team, [failed[1]]))
        return True

    def _report(self, scope: Scope, ending: EndRun | None) -> DryRun:
        given = self._order.terms.files
        written = {path: file for path, file in scope.workspace.manifest().items() if given.get(path) != file}
        each_chars = min(SHOWN_CHARS, MAX_FILES_CHARS // max(len(written), 1))
        files = {path: clip(scope.visible["files"][path], each_chars) for path in written}
        report = DryRun("completed", self._order.inputs, tuple(self._caller.calls), files, tuple(self._not_done()))
        if ending is None:
            missing = [path for path in history.planned_files(self._scratch.entries) if path not in scope.workspace]
            if not missing or self._left_out:
                return report
            ending = EndRun(StopReason.DELIVERY_FAULTY, f"It planned and did not write {', '.join(missing)}.")
        detail = printable(clip(ending.detail, 2_000))
        report = replace(report, outcome="fault", stop_reason=ending.reason, step_id=self._step_of(ending))
        if ending.reason is StopReason.STOPPED:
            return replace(report, outcome="cut_short", detail=f"The dry run stops here, at a limit. {detail}")
        if _may_be_our_doing(ending):
            return replace(report, outcome="cut_short", detail=f"Placeholders got no further. {detail}")
        return replace(report, detail=detail)

    def _step_of(self, ending: EndRun) -> str:
        if failed := _FAILED_STEP.match(ending.detail):
            return failed[1]
        happened = [entry.event for entry in self._scratch.entries]
        if ending.reason is StopReason.DELIVERY_FAULTY:
            plan = next(each for each in reversed(happened) if isinstance(each, events.FilesPlanned))
            return plan.step.rpartition("/")[2]
        finished = {each.step for each in happened if isinstance(each, events.StepFinished)}
        under_way = [each for each in happened if isinstance(each, events.StepStarted) and each.step not in finished]
        named = [each for each in under_way if repr(each.title) in ending.detail]  # its siblings were only halted
        return next((each.id for each in reversed(named or under_way)), "")

    def _not_done(self) -> Iterator[NotDone]:
        for name in self._team.all_tools:
            if reason := why_missing(name, self._here):
                yield NotDone("tool", "", f"The tool {name} is not set up here. {reason}")
        for name, role in self._team.roles.items():
            if role.person:
                yield NotDone("person", "", f"A person could play {name}. The stand-in model did.")
        if self._team.memory:
            yield NotDone("memory", "", "Nothing was recalled, remembered or reflected on.")
        for entry in self._scratch.entries:
            match entry.event:
                case events.Checked(step=step, command=command):
                    yield NotDone("sandbox", step, f"Not run, and taken to pass: {clip(command, NOTE_CHARS)}")
                case events.ToolCalled(step=step, tool=tool) if tool not in stand_ins.REAL_TOOLS:
                    yield NotDone("tool", step, f"{tool} was not used, and gave a placeholder.")
                case events.Asked(step=step, text=text):
                    yield NotDone("person", step, f"Nobody was asked, and a stand-in agreed: {clip(text, NOTE_CHARS)}")
                case events.Hired(step=step, title=title):
                    yield NotDone("hire", step, f"{title} was not hired, and is taken to succeed with no outputs.")
                case events.Recorded(step=step) if entry.key.endswith(":turn1"):
                    yield NotDone("sandbox", step, "The game's rules were not run, so nobody made a move.")
        source = "a game or a hire" if self._team.openings else "a game"
        for step_id in self._left_out:
            yield NotDone("step", step_id, f"Left out, since it needs the result of {source}.")
