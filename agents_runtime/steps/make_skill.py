"""`make_skill`: examines a function that the team wrote and, if it passes, enters it in the owner's registry."""

from collections.abc import Mapping
from typing import Any

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import Checked
from agents_runtime.core.skills import Overtaken, Skill
from agents_runtime.core.text import clip
from agents_runtime.language.bounds import timed
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.language.sections import Section
from agents_runtime.skills import proposal, running
from agents_runtime.steps import people, skills
from agents_runtime.steps.base import Step
from agents_runtime.steps.gates import FEEDBACK_CHARS
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope

TRIES = 3  # when other runs keep changing the same skill


class _Refused(Exception):
    def __init__(self, stage: str, problem: str) -> None:
        self.stage, self.problem = stage, clip(problem, FEEDBACK_CHARS)


class Offered(Section):
    name: Template
    description: Template
    parameters: Expression
    code: Template
    tests: Expression
    hosts: Expression | None = None
    sends: Expression | None = None
    needs_approval: Expression | None = None

    def filled_in(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "name": self.name.render(values),
            "description": self.description.render(values),
            "parameters": self.parameters.evaluate(values),
            "code": self.code.render(values),
            "tests": self.tests.evaluate(values),
            "hosts": (self.hosts and self.hosts.evaluate(values)) or [],
            "sends": bool(self.sends and self.sends.evaluate(values)),
        }


class MakeSkill(Step):
    kind = "make_skill"

    make_skill: Offered

    @property
    def runs_code(self) -> bool:
        return True

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("make_skill").tool(skills.SKILLS)
        for key, template in self.make_skill:
            lint.at("make_skill", key).uses(template)
        return set()

    async def perform(self, scope: Scope) -> dict[str, Any]:
        with timed():
            offered = self.make_skill.filled_in(scope.visible)
        try:
            skill, is_new = await self._make(scope, offered)
        except _Refused as refused:
            if refused.stage not in running.EXAMINATIONS:  # each of those has shown its own report
                await scope.notify("refused", f"The skill was not registered. {refused.problem}")
            return {"ok": False, "failed": refused.stage, "problem": refused.problem, "is_new": False, "skill": None}
        if is_new:
            entry = skill.model_dump(include={"name", "version", "description"})
            text = f"Registered version {skill.version} of {skill.signature}."
            await scope.mark_openly(
                "registered", "skill_registered", text, **entry, signature=skill.signature, code_hash=skill.code_hash
            )
        return {"ok": True, "failed": None, "problem": "", "is_new": is_new, "skill": skill.as_json()}

    async def _make(self, scope: Scope, offered: Mapping[str, Any]) -> tuple[Skill, bool]:
        for number in range(1, TRIES + 1):
            library = await skills.library(scope, f"skills{number}")
            try:
                skill = proposal.read(offered, library=library, reserved=skills.reserved_names(scope))
            except BadInput as error:
                raise _Refused("form", str(error)) from error
            await _examine(scope, number, skill, library)
            previous = library.get(skill.name)
            if previous and previous == skill.model_copy(update={"tests": previous.tests, "version": previous.version}):
                return previous, False
            await self._require_approval(scope, number, skill)
            if await _register(scope, number, skill, previous):
                return skill, True
        raise _Refused("registry", f"Other runs changed this skill {TRIES} times while it was being examined.")

    async def _require_approval(self, scope: Scope, number: int, skill: Skill) -> None:
        """Approval of a host is for this code, so a new version needs it again."""
        wanted = self.make_skill.needs_approval
        if not (skill.hosts or (wanted and wanted.evaluate(scope.visible))):
            return
        reach = f"It may {'read from and send to' if skill.sends else 'read from'} {', '.join(skill.hosts)}"
        text = (
            f"Keep version {skill.version} of the skill {skill.signature}?\n\n"
            f"{f'{reach}, in this run and later ones.' if skill.hosts else 'It reaches no host.'}\n\n"
            f"The team describes it: {skill.description}\n\n{skill.code}"
        )
        if not await people.is_approved(scope, f"approval{number}", asker="The team", text=text):
            raise _Refused("approval", "The buyer did not approve it.")


async def _examine(scope: Scope, number: int, skill: Skill, library: Mapping[str, Skill]) -> None:
    for stage, title in running.EXAMINATIONS.items():
        files = running.as_files(library.values() if stage == "trial" or not skill.hosts else ())  # as it will run
        about = Checked(step=scope.key, title=title, round=number, command=f"skill {stage}", passed=False, output="")
        command = running.examination(stage, skill)
        checked = await scope.world.execute(f"{scope.key}:{stage}{number}", command, files, about)
        if not (checked.passed and checked.output.startswith("Passed")):  # code that ends the process passes nothing
            raise _Refused(stage, checked.output)


async def _register(scope: Scope, number: int, skill: Skill, previous: Skill | None) -> bool:
    """False if another run got there first, with a version whose tests this one has yet to pass."""
    registry = scope.world.belongings.skills
    if registry is None or skills.SKILLS not in scope.grants.tools:
        raise _Refused("registry", "This run has no registry of skills.")

    async def add() -> bool | str:
        try:
            await registry.add(skill, after=previous)
        except Overtaken:
            return False
        except BadInput as error:
            return str(error)
        return True

    if isinstance(outcome := await scope.once(f"entry{number}", add), str):
        raise _Refused("registry", outcome)
    return bool(outcome)
