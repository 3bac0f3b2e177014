"""An agent's next move: how the choices are put to a model, and how its choice is read."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agents_runtime.core.model import Function, JsonSchema
from agents_runtime.language import names, replies, schemas

_ANY_MOVE = {"type": "object", "required": ["tool"], "properties": {"arguments": {"default": {}}}}
_ANY_OBJECT = {"type": "object"}


@dataclass(frozen=True)
class Move:
    tool: str
    arguments: dict[str, Any]

    @property
    def text(self) -> str:
        return json.dumps({"tool": self.tool, "arguments": self.arguments}, ensure_ascii=False)


def taking_text(name: str, description: str, parameter: str, max_chars: int) -> Function:
    text = {"type": "string", "minLength": 1, "maxLength": max_chars}
    return Function(name, description, {"type": "object", "required": [parameter], "properties": {parameter: text}})


def menu(functions: Sequence[Function]) -> str:
    """For a model without native tool calls, which is also given `schema`."""
    return "\n".join(f"- {each.name}: {each.description} {schemas.outline(each.parameters)}" for each in functions)


def schema(functions: Sequence[Function]) -> JsonSchema:
    def one_of(tools: Sequence[str], arguments: JsonSchema) -> JsonSchema:
        fields = {"tool": {"type": "string", "enum": list(tools)}, "arguments": arguments}
        return {"type": "object", "required": list(fields), "additionalProperties": False, "properties": fields}

    each_exactly = [one_of([each.name], {"additionalProperties": False, **each.parameters}) for each in functions]
    return one_of([each.name for each in functions], _ANY_OBJECT) | {"anyOf": each_exactly}


def read(reply: str, functions: Mapping[str, Function]) -> Move:
    """Raises Unusable."""
    given = replies.read_json(reply, _ANY_MOVE)
    name = names.meant(str(given["tool"]), {name: name for name in functions})
    arguments = given["arguments"]
    if isinstance(arguments, str):
        with suppress(replies.Unusable):
            arguments = replies.read_json(arguments.strip() or "{}", _ANY_OBJECT)
    parameters = {**functions[name].parameters, **_ANY_OBJECT}
    arguments = schemas.with_defaults(arguments, parameters)
    if faults := schemas.faults(arguments, parameters):
        raise replies.Unusable(f"The arguments do not fit {name}: {'; '.join(faults)}.")
    return Move(name, arguments)
