"""The team that an importer puts together, and the steps that every framework needs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import printable
from agents_runtime.importers.quoting import paragraphs, quoted, shown, shown_if
from agents_runtime.steps.lint import RESERVED_NAMES, YIELDING_NAMES
from agents_runtime.tools import inside

MAX_ROLES = 50
MAX_NAMES = 1_000
MAX_NOTES = 100
MAX_STEM_CHARS = 35  # which leaves room for a number
REPLY_TOKENS = 2_000
REPLY_WORDS = 600
TOOL_MOVES = 10
RESULT_FILE = "result.md"
OWN_MODELS = "the choice of models, with their keys and addresses: the store supplies its own"

Step = dict[str, Any]

_TAKEN = {*RESERVED_NAMES, *YIELDING_NAMES, "conversation", "message", "task", "try_number", "else", "is", "recursive"}


class Names:
    """Makes ids from names in any script. No two are alike."""

    def __init__(self, taken: Collection[str] = ()) -> None:
        self._taken = set(taken)
        self._numbers: Counter[str] = Counter()

    def new(self, wanted: str, ending: str = "") -> str:
        if len(self._taken) > MAX_NAMES:
            raise BadInput(f"This team cannot be imported: it needs more than {MAX_NAMES:,} steps. Split it up.")
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", wanted[:200]).lower())
        stem = "".join(char for char in "_".join(words) if f"_{char}".isidentifier())
        stem, room = stem if stem.isidentifier() else f"item_{stem}", MAX_STEM_CHARS - len(ending) - 1
        if len(stem) > room:
            stem = stem[: room + 1].rpartition("_")[0] or stem[:room]
        name = stem = f"{stem.rstrip('_')}_{ending}".rstrip("_")
        while name in self._taken:
            self._numbers[stem] += 1
            name = f"{stem}_{self._numbers[stem] + 1}"
        self._taken.add(name)
        return name


class Notes:
    def __init__(self) -> None:
        self._lines: dict[str, None] = {}

    def add(self, line: str) -> None:
        self._lines[line] = None

    def left_out(self, what: str) -> None:
        self.add(f"Left out: {what}.")

    def lines(self, more: Iterable[str]) -> list[str]:
        """Choices first."""
        own = sorted(self._lines, key=lambda line: line.startswith("Left out"))
        lines = (printable(" ".join(line.split())) for line in chain(own, more))
        first = list(islice(lines, MAX_NOTES))
        rest = sum(1 for _ in lines)
        return [*first, f"There are {rest:,} more notes."] if rest else first


@dataclass
class Blueprint:
    title: str
    summary: str = ""
    example_goal: str = ""
    roles: dict[str, dict[str, Any]] = field(default_factory=dict)
    inputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    tools: dict[str, None] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    ids: Names = field(default_factory=lambda: Names(_TAKEN))
    _role_names: Names = field(default_factory=Names)

    def role(self, name: str, instructions: str, *, title: str = "", **more: Any) -> str:
        """Returns its name in the template. Its title is what the source called it."""
        if len(self.roles) >= MAX_ROLES:
            raise BadInput(f"This team cannot be imported: it needs more than {MAX_ROLES} roles. Split it up.")
        given = self._role_names.new(name)
        title = " ".join((title or name).split())[:80]
        self.roles[given] = present(title=title != given and title, instructions=instructions, **more)
        return given

    def reply(
        self,
        step_id: str,
        role: str,
        prompt: str,
        *,
        tools: Sequence[str] = (),
        helpers: dict[str, Any] | None = None,
        max_tokens: int = 0,
        **more: Any,
    ) -> Step:
        """A step whose output is the role's answer. With tools or helpers, the role first works with those."""
        limit = ""
        if not max_tokens:
            limit = f"Unless the task asks for more, use at most {REPLY_WORDS} words."
            self.notes.add(f"Replies are limited to {REPLY_TOKENS:,} tokens. For longer work, raise max_tokens.")
        answer = present(max_tokens=max_tokens or REPLY_TOKENS, **more)
        if not tools and not helpers:
            return {"id": step_id, "role": role, "ask": paragraphs(prompt, limit), **answer}
        self.tools |= dict.fromkeys(tools)
        brief, work, last = (self.ids.new(step_id, part) for part in ("brief", "work", "answer"))
        needs_a_grant = not helpers and inside.NAMES.isdisjoint(tools)
        granted = needs_a_grant and " or ".join(f"{quoted(tool)} in project.tools" for tool in tools)
        act = present(role=role, task=shown(brief), tools=list(tools), to=helpers, max_steps=TOOL_MOVES)
        # A small model often runs out of moves, so the answer is asked for separately.
        found = shown(f'{work}.answer|default({work}.steps|pluck("output")|bullets|clip(6000))')
        found = shown_if(work if granted else "", f"What your work on this has given:\n{found}")
        steps = [
            {"id": brief, "text": prompt},
            present(id=work, when=granted, act=act),
            {"id": last, "role": role, "ask": paragraphs(shown(brief), found, limit), **answer},
        ]
        return {"id": step_id, "steps": steps}

    def deliver(self, template: str) -> None:
        self.steps.append({"id": self.ids.new("result"), "text": template, "writes": RESULT_FILE})


def present(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}
