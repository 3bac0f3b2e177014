"""A suite: cases, and for each the hidden checks that score it. docs/suites.md describes the file."""

import ast
import hashlib
import re
import warnings
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import parse_usd
from agents_runtime.core.skills import ParameterType, Skill
from agents_runtime.engine.order import clean_goal
from agents_runtime.evals.quoting import MAX_QUOTED_CHARS, quoted
from agents_runtime.language.sections import Section
from agents_runtime.skills import proposal
from agents_runtime.steps.amounts import Dollars
from agents_runtime.verify.acceptance import Acceptance, FileText, Script
from agents_runtime.workspace.files import BadFile, Workspace, clean_path

MAX_CASES = 1_000
MAX_STARTING_SKILLS = 10
SCORERS = ("checks", "function", "answer", "rubric")

_PYTHON = (3, 11)  # the oldest that AgentStore runs on, so that every machine takes the same suites
_BREAKS_A_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")  # or turns it round


def _goal(text: str) -> str:
    try:
        return clean_goal(text)
    except BadInput as error:
        raise ValueError(f"cannot be used. {error}") from error


def _slug(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,59}", name):
        raise ValueError("must be up to 60 lower-case letters, digits and hyphens. Put any other wording in `title`.")
    return name


def _one_line(text: str) -> str:
    if found := _BREAKS_A_LINE.search(text := text.strip()):
        raise ValueError(f"must be one line of printable text. Remove the {found[0]!r}.")
    return text


def _filled(text: str) -> str:
    if not text:
        raise ValueError("must not be empty.")
    return text


def _one_value(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank. Give the right answer.")
    if unseen := next((each for each in text.strip() if not each.isprintable()), ""):
        raise ValueError(f"holds {unseen!r}, which no answer would match. Write it as one line, with plain spaces.")
    return text.strip()


def _workspace(files: dict[str, str]) -> dict[str, str]:
    together = Workspace()
    try:
        for path, text in files.items():
            if (cleaned := clean_path(path)) != path:
                raise BadFile(f"Write {path!r} as {cleaned!r}.")
            together.write(path, text.encode())
    except BadFile as error:
        raise ValueError(f"cannot be used. {error}") from error
    return files


def _parsed(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code, feature_version=_PYTHON)
    except SyntaxError as error:
        raise ValueError(f"is not valid Python, at its line {error.lineno}: {error.msg}.") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise ValueError("is not valid Python, or is nested too deeply.") from error


def _python(code: str) -> str:
    _parsed(code)
    return code


def _asserting(code: str) -> str:
    """A helper such as `assert_close` counts, and a comment does not."""
    nodes = list(ast.walk(_parsed(code)))
    names = (getattr(node, "id", "") or getattr(node, "attr", "") for node in nodes)
    if not (any(isinstance(node, ast.Assert) for node in nodes) or any(name.startswith("assert") for name in names)):
        raise ValueError("asserts nothing, so it would pass anything. Add an `assert`.")
    return code


def _criterion(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank. Say what good work does.")
    return _one_line(" ".join(text.split()))


def _quotable(text: str) -> str:
    if not 0 < len(quoted(text)) <= MAX_QUOTED_CHARS:
        raise ValueError(f"must have from 1 to {MAX_QUOTED_CHARS:,} characters, counting two more for each line.")
    return text


Criterion = Annotated[str, Field(max_length=300), AfterValidator(_criterion)]
Label = Annotated[str, Field(max_length=80), AfterValidator(_one_line)]
Minutes = Annotated[int, Field(ge=1, le=100_000)]


class FunctionCheck(Section):
    name: str = Field(pattern=r"^[A-Za-z_]\w{0,99}$")
    tests: Annotated[FileText, AfterValidator(_asserting)]
    given: Annotated[FileText, AfterValidator(_python)] = ""  # from the goal; solution and tests may rely on it
    timeout_s: float = Field(10, gt=0, le=120)

    @model_validator(mode="after")
    def _is_tested(self) -> Self:
        if not re.search(rf"\b{self.name}\b", f"{self.given}\n{self.tests}"):
            raise ValueError(f"has tests that never call {self.name}. Correct `name` or `tests`.")
        return self


class AnswerCheck(Section):
    expect: Annotated[str, Field(max_length=1_000), AfterValidator(_one_value)]
    run: Script | None = None  # makes a delivered program print its answer
    timeout_s: float = Field(10, gt=0, le=120)


class Rubric(Section):
    criteria: tuple[Criterion, ...] = Field(min_length=1, max_length=10)
    reference: Annotated[FileText, AfterValidator(_quotable)]  # the work to beat
    cap: Dollars = "0.25"  # the judge's, which takes nothing from the team's


class StartingSkill(Section):
    name: str
    description: str
    parameters: dict[str, ParameterType]
    code: str
    examples: dict[str, str]  # its tests: what it is given, and what it returns

    def as_skill(self) -> Skill:
        offered = {
            **self.model_dump(include={"name", "description", "code"}),
            "parameters": [{"name": name, "type": kind} for name, kind in self.parameters.items()],
            "tests": [{"given": given, "expect": expected} for given, expected in self.examples.items()],
        }
        return proposal.read({**offered, "hosts": [], "sends": False}, library={}, reserved=())

    @model_validator(mode="after")
    def _is_a_skill(self) -> Self:
        try:
            self.as_skill()
        except BadInput as error:
            raise ValueError(f"cannot be used. {error}") from error
        return self


def _named_apart(skills: tuple[StartingSkill, ...]) -> tuple[StartingSkill, ...]:
    if len({each.as_skill().name for each in skills}) < len(skills):
        raise ValueError("has two skills with one name. Give each its own.")
    return skills


class Case(Section):
    id: Annotated[Label, AfterValidator(_filled)]
    goal: Annotated[str, AfterValidator(_goal)]
    files: Annotated[dict[str, FileText], AfterValidator(_workspace)] = {}  # that the run starts with
    skills: Annotated[
        tuple[StartingSkill, ...], Field(max_length=MAX_STARTING_SKILLS), AfterValidator(_named_apart)
    ] = ()
    group: Label = ""  # results are also given for each group
    series: Label = ""  # cases of one series run in order, and share skills and memory. Any other starts with none.
    effort_minutes: Minutes | None = None

    checks: Acceptance | None = None
    function: FunctionCheck | None = None
    answer: AnswerCheck | None = None
    rubric: Rubric | None = None

    @property
    def judge_cap_micros(self) -> int:
        """A batch sets it aside on top of the team's cap."""
        return parse_usd(self.rubric.cap) if self.rubric else 0

    @model_validator(mode="after")
    def _has_one_scorer(self) -> Self:
        if sum(bool(getattr(self, key)) for key in SCORERS) != 1:
            raise ValueError(f"needs exactly one of these keys, filled in: {', '.join(SCORERS)}.")
        return self


def _distinct(cases: tuple[Case, ...]) -> tuple[Case, ...]:
    for name, times in Counter(case.id for case in cases).most_common(1):
        if times > 1:
            raise ValueError(f"has {times} cases with the id {name!r}. Give each its own.")
    return cases


def _judged_alike(cases: tuple[Case, ...]) -> tuple[Case, ...]:
    if len({case.rubric is None for case in cases}) > 1:
        raise ValueError("has a `rubric` in only some, so one score would mix opinions with tests. Make two suites.")
    return cases


class Suite(Section):
    format: Annotated[Literal["1"], BeforeValidator(str)] = "1"
    name: Annotated[str, AfterValidator(_slug)]
    title: Label = ""
    summary: Annotated[str, Field(max_length=500), AfterValidator(_one_line)] = ""
    case_cap: Dollars = "0.50"  # the same for every team
    effort_minutes: Minutes | None = None  # its author's estimate of what one case takes a person
    hourly_rate: Dollars = "60"  # of that person
    cases: Annotated[
        tuple[Case, ...],
        Field(min_length=1, max_length=MAX_CASES),
        AfterValidator(_distinct),
        AfterValidator(_judged_alike),
    ]

    @property
    def is_model_judged(self) -> bool:
        """Say so beside every score."""
        return self.cases[0].rubric is not None

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def case_cap_micros(self) -> int:
        return parse_usd(self.case_cap)

    @property
    def digest(self) -> str:
        """Scores can be compared only between suites with one digest. A new key leaves the old digests as they are."""
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()

    def effort_micros(self, case: Case) -> int | None:
        minutes = case.effort_minutes or self.effort_minutes
        return minutes and minutes * parse_usd(self.hourly_rate) // 60

    def sample(self, *, every: int = 1, limit: int | None = None) -> Self:
        """The first case and each `every`th after it, up to `limit`."""
        return self.model_copy(update={"cases": self.cases[::every][:limit]})
