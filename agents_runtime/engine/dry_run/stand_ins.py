"""What stands in for the sandbox, tools, the registry of skills, people and the buyer's inputs."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace

from agents_runtime.core import hiring
from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import Asked, RunEnded
from agents_runtime.core.hiring import Candidate, Job
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import Status, StopReason, Verdict
from agents_runtime.core.sandbox import Command, CommandResult, Offer
from agents_runtime.core.skills import Skill
from agents_runtime.core.tools import Tool, Toolbox, ToolResult, ToolUse
from agents_runtime.engine import questions
from agents_runtime.engine.dry_run.placeholders import WORD
from agents_runtime.skills.running import EXAMINATIONS
from agents_runtime.steps.games import table
from agents_runtime.steps.skills import SKILLS
from agents_runtime.template import Team, drafting, input_files
from agents_runtime.template.inputs import Input

REAL_TOOLS = frozenset({"read_file", "write_file", "list_files"})  # they touch only the run's files, in memory
FILE_CONTENT = f"[{WORD.capitalize()}: the content of a file.]\n".encode()

_NO_GAME = {"messages": [], "milestones": [], "asks": [], "trials": [], "is_over": True, "state": {}}


class StandInSandbox:
    offer = Offer(has_browser=True)

    async def run(self, command: Command, files: Mapping[str, bytes]) -> CommandResult:
        printed = WORD
        if files.keys() == {"table.py", table.RULES_FILE}:
            printed = json.dumps(_NO_GAME)
        elif command.argv[0] == "skill" and command.argv[1] in EXAMINATIONS:
            printed = "Passed"
        return CommandResult(0, printed.encode(), b"")


class StandInRegistry:
    def __init__(self) -> None:
        self._skills: dict[str, Skill] = {}

    async def latest(self) -> list[Skill]:
        return [skill for _, skill in sorted(self._skills.items())]

    async def add(self, skill: Skill, *, after: Skill | None) -> None:
        self._skills[skill.name] = skill


class StandInAgency:
    pays_wages = False

    async def choose(self, job: Job) -> Candidate:
        return Candidate(hire=WORD, team=job.team or WORD, title=job.team or "A team found by search")

    async def engage(self, offer: Entry) -> Entry:
        _, job = hiring.read_offer(offer)
        ended = RunEnded(
            status=Status.SUCCEEDED,
            stop_reason=StopReason.COMPLETED,
            detail="",
            verdict=Verdict.VERIFIED if job.accept else Verdict.UNCHECKED,
            cap_micros=job.cap_micros,
            spent_micros=0,
            outputs={},
            files=job.files,
        )
        return hiring.ending(offer, ended, charged_micros=0, is_dismissed=False)


def tools_here(team: Team) -> Toolbox:
    """For their names and parameters only."""
    if not team.all_tools:
        return Toolbox()
    from agents_runtime.tools import catalogue  # slow to import

    try:
        return catalogue.toolbox(more=drafting.local_tools())
    except BadInput:
        return Toolbox(missing=dict.fromkeys(team.all_tools, "The tool settings are faulty."))


def toolbox(team: Team, here: Toolbox) -> Toolbox:
    """Has every tool that the team names, and none that could act, cost or need a grant."""
    anything = {"type": "object"}
    lacking = [name for name in team.all_tools if name != SKILLS and not here.named(name)]
    tools = [*here.ready.values(), *(Tool(name, f"The tool {name}.", anything, _pretend) for name in lacking)]
    inert = {each.name: Tool(each.name, each.description, each.parameters, _pretend) for each in tools}
    return Toolbox(inert | {name: replace(here.ready[name], price_micros=0) for name in REAL_TOOLS & set(here.ready)})


async def _pretend(use: ToolUse) -> ToolResult:
    path = use.arguments.get("save_as")  # later steps will read it
    changes = {path: FILE_CONTENT} if isinstance(path, str) and path else {}
    return ToolResult(f"[{WORD.capitalize()}: what the tool would give.]", changes=changes)


def answer(question: Asked) -> Entry:
    """Approves, takes the first option, leaves a draft as it is, or gives a placeholder."""
    if question.kind == "upload":
        return questions.uploaded(question.model_copy(update={"max_size": len(FILE_CONTENT)}), WORD, FILE_CONTENT)
    if question.kind == "answer":
        return questions.answer(question, f"[{WORD.capitalize()}: the person's answer.]")
    return questions.answer(question, next(iter(question.options), None))


def inputs(offered: Mapping[str, Input], given: Mapping[str, str]) -> dict[str, str]:
    """`given`, with a placeholder for every file and for each required input that is blank or left out."""
    needed = {name: each for name, each in offered.items() if each.is_required and not given.get(name, "").strip()}
    needed |= {name: each for name, each in offered.items() if each.type == "file"}
    return {**given, **{name: _value(name, each) for name, each in needed.items()}}


def _value(name: str, offered: Input) -> str:
    match offered.type:
        case "choice":
            return next(iter(offered.choices))
        case "text":
            return f"{WORD} {name}"[: offered.max_length]
        case "boolean":
            return "true"
        case "file":
            return input_files.path_for(name, f"{WORD}.{next(iter(offered.extensions), 'txt')}")
    least, most = -math.inf if offered.min is None else offered.min, math.inf if offered.max is None else offered.max
    return str(min(max(1, least), most))
