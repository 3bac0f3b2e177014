"""The team that proposes a change. It picks from a menu and writes a sentence, which even a small model can do."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from agents_runtime.core.errors import BadInput
from agents_runtime.evals.improving.edits import Edit
from agents_runtime.evals.improving.failures import Failure
from agents_runtime.template import Team, parse_team

_IDENTIFIER = re.compile(r"\b[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+\b")


def team_for(menu: Sequence[Edit]) -> Team:
    coach = yaml.safe_load(Path(__file__).with_name("coach.yaml").read_text(encoding="utf-8"))
    coach["facts"]["menu"] = [f"{edit.name}: {edit.does}" for edit in menu]
    coach["facts"]["questions"] = {edit.name: edit.asks for edit in menu if edit.asks}
    coach["steps"][0]["returns"]["properties"]["change"]["enum"] = [edit.name for edit in menu]
    return parse_team(yaml.safe_dump(coach, sort_keys=False), source="coach")


def goal_for(failures: Sequence[Failure]) -> str:
    parts = ["A team failed these tasks."]
    for number, failure in enumerate(failures, 1):
        parts += [f"Task {number}: {failure.goal}", f"It delivered:\n{failure.work or '(nothing)'}"]
        parts += [f"A check said:\n{failure.objection}"] if failure.objection else []
        parts.append(f"Why it failed: {failure.reason.replace('_', ' ')}.")
    return "\n\n".join(parts)


def advice_in(outputs: Mapping[str, Any]) -> tuple[str, str]:
    """The name of an edit, and its words. Either is empty if the coach's run did not get that far."""
    return (outputs.get("choice") or {}).get("change", ""), (outputs.get("wording") or {}).get("instruction", "")


def require_general(words: str, failures: Sequence[Failure]) -> None:
    """Advice for one task cannot carry over to others, so it is not worth measuring. Raises BadInput."""
    for name in _IDENTIFIER.findall(words):
        if len(failures) > 1 and sum(name in failure.goal for failure in failures) == 1:
            raise BadInput(f"It names {name}, which belongs to one task.")
