"""From the body of a delivery to a goal and inputs."""

import json
from collections.abc import Mapping
from typing import Any

from agents_runtime.template import Team
from marketplace.refusals import Refusal

GOAL = "goal"
WHOLE = "."
MAX_PATH_CHARS = 200


def clean_mapping(mapping: Mapping[str, str], team: Team) -> dict[str, str]:
    for name, path in mapping.items():
        if name not in (targets := _targets(team)):
            raise Refusal(
                f"{name[:80]!r} cannot be filled from a delivery. These can: {', '.join(targets)}.", field="mapping"
            )
        if not 0 < len(path) <= MAX_PATH_CHARS or not path.isprintable():
            raise Refusal(f"Give {name} a path in the body, such as issue.title.", field="mapping")
    return dict(mapping)


def read(body: Any, mapping: Mapping[str, str], team: Team) -> dict[str, str]:
    """With no mapping, the fields that are named `goal` or like an input. A null is the same as no field."""
    if isinstance(body, list) and len(body) == 1:  # as Zapier and n8n can wrap an item
        body = body[0]
    paths = mapping or {name: name for name in _targets(team)}
    found = {name: value for name, path in paths.items() if (value := _at(body, path)) is not None}
    if missing := [f"{path} (for {name})" for name, path in mapping.items() if name not in found]:
        raise Refusal(f"The body has nothing at {', '.join(missing)}.")
    return {name: _as_text(value) for name, value in found.items()}


def _targets(team: Team) -> list[str]:
    return [GOAL, *(name for name, each in team.inputs.items() if each.type != "file")]


def _at(value: Any, path: str) -> Any:
    if path == WHOLE:
        return value
    if isinstance(value, dict) and path in value:  # a form's field may have a dot in its name
        return value[path]
    step, _, rest = path.partition(".")
    if isinstance(value, dict) and rest:
        return _at(value.get(step), rest)
    if isinstance(value, list) and step.isascii() and step.isdigit() and int(step) < len(value):
        return _at(value[int(step)], rest or WHOLE)
    return None


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
