"""CrewAI's `{topic}`. The chief one becomes the buyer's goal, and the others become inputs."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from agents_runtime.core.errors import BadInput
from agents_runtime.importers.blueprint import Blueprint
from agents_runtime.importers.quoting import literal, shown

MAX_INPUTS = 20

# `${HOME}` is an environment variable and stays as it is, while `${budget}` is a sum of money.
_PLACEHOLDER = re.compile(r"\{\{([A-Za-z_][\w-]*+)\}\}|(?!(?<=\$)\{[A-Z0-9_]++\})\{([A-Za-z_][\w-]*+)\}", re.ASCII)
_WITH_ITS_PREPOSITION = re.compile(rf"(?:\b(?:for|of|in|on|at|about) )?(?:{_PLACEHOLDER.pattern})", re.ASCII)
_A_REQUEST = re.compile(r"goal|topic|request|query|question|prompt|description|subject|task", re.IGNORECASE)
_A_TIME = re.compile(r"(^|_)(year|date|time|today)$", re.IGNORECASE)


def are_in(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def without(text: str) -> str:
    """`Analyst for {topic}` is `Analyst`."""
    return " ".join(_WITH_ITS_PREPOSITION.sub("", text).split())


class Placeholders:
    def __init__(self, team: Blueprint, texts: Iterable[str], defaults: Mapping[str, str]) -> None:
        uses = Counter(found[1] or found[2] for text in texts for found in _PLACEHOLDER.finditer(text))
        if len(uses) > MAX_INPUTS:
            raise BadInput(f"This team cannot be imported: it has more than {MAX_INPUTS} different placeholders.")
        likely = (name for name in uses if not _A_TIME.search(name))
        goal = max(likely, key=lambda name: (bool(_A_REQUEST.search(name)), uses[name]), default=None)
        self.has_goal = goal is not None
        self._values: dict[str, str] = {}
        for name in uses:
            if name == goal:
                self._values[name] = "goal"
                team.example_goal = defaults.get(name, "")
                team.notes.add(f"{{{name[:80]}}} is the buyer's goal.")
            else:
                given = team.ids.new(name)
                self._values[name] = given if defaults.get(name) else f'{given} or "(not given)"'
                team.inputs[given] = {"type": "text", "default": defaults.get(name, "")}
                team.notes.add(f"{{{name[:80]}}} is the optional input {given}.")

    def template(self, text: str) -> str:
        pieces, at = [], 0
        for found in _PLACEHOLDER.finditer(text):
            pieces += [literal(text[at : found.start()]), shown(self._values[found[1] or found[2]])]
            at = found.end()
        return "".join([*pieces, literal(text[at:])])
