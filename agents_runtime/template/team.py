import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PrivateAttr

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import well_formed
from agents_runtime.language import document, effort
from agents_runtime.language.sections import Section, read_section
from agents_runtime.steps.base import Name, Step, Steps, inspect_in_order
from agents_runtime.steps.hire import Hire, Opening
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.question import AskBuyer
from agents_runtime.steps.remembering import Remembering, inspect_memory
from agents_runtime.steps.roles import Label, Role, display_name
from agents_runtime.template.inputs import Input, preset
from agents_runtime.template.needs import Needs
from agents_runtime.template.presentation import Presentation

FORMAT = 1


def _known_format(number: int) -> int:
    if number != FORMAT:
        raise ValueError(f"is {number}, but this version of AgentStore reads format {FORMAT}.")
    return number


def _slug(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9]+([-_][a-z0-9]+)*", name) or len(name) > 60:
        raise ValueError("must be up to 60 lower-case letters, digits and hyphens, such as tiny-studio.")
    return name


class Example(Section):
    """A request that a listing offers to try, and what the buyer would then see."""

    goal: str = Field(min_length=1, max_length=2_000)
    inputs: dict[str, str] = {}
    happens: tuple[Annotated[str, Field(max_length=500)], ...] = Field((), max_length=12)


class Team(Needs, Presentation):
    format: Annotated[int, AfterValidator(_known_format)]
    name: Annotated[str, AfterValidator(_slug)]
    title: Label | None = None
    summary: str = Field("", max_length=500)
    roles: dict[Label, Role] = Field(min_length=1, max_length=50)
    inputs: dict[Name, Input] = Field({}, max_length=20)
    facts: dict[Name, Any] = Field({}, max_length=50)
    memory: Remembering | None = None
    example: Example | None = None
    steps: Steps

    _text: str = PrivateAttr()

    @property
    def text(self) -> str:
        """The YAML that this was read from."""
        return self._text

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def role_titles(self) -> list[str]:
        return [display_name(name, role) for name, role in self.roles.items()]

    def walk(self) -> Iterator[Step]:
        for step in self.steps:
            yield from step.walk()

    @property
    def openings(self) -> list[Opening]:
        """The teams that it may hire."""
        return [step.hire for step in self.walk() if isinstance(step, Hire)]

    @property
    def paid_questions(self) -> list[AskBuyer]:
        return [step for step in self.walk() if isinstance(step, AskBuyer) and step.wage]

    @property
    def pays_others(self) -> bool:
        return bool(self.openings or self.paid_questions)

    @property
    def runs_code(self) -> bool:
        return any(step.check or step.runs_code for step in self.walk())


def parse_team(text: str, *, source: str = "template") -> Team:
    """Raises InvalidDocument, which gives the source, line, field and remedy of each fault."""
    parsed = document.parse(text, source=source)
    team = read_section(Team, parsed)
    lint = Lint(team.roles, team.all_tools)
    for section, names in (("inputs", team.inputs), ("facts", team.facts)):
        for name in names:
            lint.at(section, name).names(name)
            lint = lint.seeing({name})
    for name, role in team.roles.items():
        for at, rule in enumerate(role.replies):
            for key, template in (("when", rule.when), ("say", rule.say)):
                lint.seeing({"message"}).at("roles", name, "replies", at, key).uses(template)
    try:
        preset(team.inputs, team.example.inputs if team.example else {})
    except BadInput as error:
        lint.at("example", "inputs").fault(str(error))
    inspect_memory(team.memory, team.walk(), lint.at("memory"))
    inspect_in_order(team.steps, lint.at("steps"))
    if lint.faults:
        raise document.InvalidDocument(source, [parsed.problem(*fault) for fault in lint.faults])
    team._text = well_formed(text)
    return team


def parse_own_team(text: str, *, source: str = "template") -> Team:
    """Without the limits on effort, which guard a store against strangers."""
    with effort.trusting("own"):
        return parse_team(text, source=source)


def reread_team(text: str) -> Team:
    """For a text that was once accepted. It is many times faster, and no limit made since then can close it."""
    with effort.trusting("vetted"):
        team = read_section(Team, document.parse(text, source="template"))
    team._text = well_formed(text)
    return team


def load_team(path: Path) -> Team:
    return parse_team(document.read_text(path), source=str(path))
