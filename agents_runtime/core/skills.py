"""A skill is a Python function that a team made. This is what the engine needs from the registry of one owner's."""

import hashlib
from collections.abc import Sequence
from typing import Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import JsonSchema

MAX_SKILLS = 100
MAX_VERSIONS = 50

ParameterType = Literal["string", "integer", "number", "boolean", "array", "object"]
_PYTHON_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "list",
    "object": "dict",
}


class Parameter(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    type: ParameterType
    description: str = ""


class Skill(BaseModel):
    """One version, which never changes."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    description: str
    parameters: tuple[Parameter, ...]
    code: str
    tests: tuple[dict[str, Any], ...]  # its own, after those of every earlier version
    hosts: tuple[str, ...] = ()  # approved by the owner for this version
    sends: bool = False  # it may do more than read from them, so each use is an act
    version: int = 1

    @property
    def code_hash(self) -> str:
        return hashlib.sha256(self.code.encode()).hexdigest()

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(f'{each.name}: {_PYTHON_TYPES[each.type]}' for each in self.parameters)})"

    @property
    def schema_of_arguments(self) -> JsonSchema:
        properties: JsonSchema = {
            each.name: {"type": each.type}
            | ({"description": each.description} if each.description else {})
            | ({"items": {}} if each.type == "array" else {})  # some providers refuse an array without it
            for each in self.parameters
        }
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    def as_json(self) -> dict[str, Any]:
        return {**self.model_dump(mode="json"), "signature": self.signature, "code_hash": self.code_hash}


class Overtaken(Exception):
    """The skill gained a version, or was deleted, since it was read."""


class Registry(Protocol):
    async def latest(self) -> list[Skill]:
        """The newest version of each, by name."""

    async def add(self, skill: Skill, *, after: Skill | None) -> None:
        """Applies `is_to_be_added` and adds the version, as one change."""


def is_to_be_added(skill: Skill, *, after: Skill | None, versions: Sequence[Skill], skills_held: int) -> bool:
    """False if it is already there, as after a crash. `versions` are those of its name, oldest first."""
    if skill in versions:
        return False
    if after != (versions[-1] if versions else None):
        raise Overtaken
    if len(versions) >= MAX_VERSIONS:
        raise BadInput(f"A skill has at most {MAX_VERSIONS} versions. Delete {skill.name}, or use another name.")
    if not versions and skills_held >= MAX_SKILLS:
        raise BadInput(f"An owner has at most {MAX_SKILLS} skills. Delete one.")
    return True
