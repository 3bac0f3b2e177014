"""What a draft's text amounts to: a team, or the problems that keep it from being one."""

import functools
import re
from dataclasses import dataclass

from agents_runtime.core.text import printable
from agents_runtime.language.document import InvalidDocument, Problem
from agents_runtime.template import Team, parse_team

MAX_TITLE_CHARS = 80


@dataclass(frozen=True)
class Reading:
    title: str
    team: Team | None
    problems: tuple[Problem, ...] = ()


@functools.lru_cache(maxsize=16)  # a save reads the text, and so does its answer
def read(text: str) -> Reading:
    try:
        team = parse_team(text)
    except InvalidDocument as invalid:
        return Reading(_likely_title(text), None, tuple(invalid.problems))
    return Reading(team.label, team)


def _likely_title(text: str) -> str:
    for key in ("title", "name"):
        found = re.search(rf"^{key}: +(\S.*)", text, re.MULTILINE)
        if found and (title := found[1].partition(" #")[0].strip("\"' \r>|-")):
            return printable(title)[:MAX_TITLE_CHARS]
    return "Untitled team"
