"""The team format as a JSON Schema, for editors. Only `parse_team` also knows the rules that tie keys together."""

import functools
import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from agents_runtime.core.model import JsonSchema
from agents_runtime.language.counts import Count
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.steps.base import Step
from agents_runtime.template.meanings import MEANINGS
from agents_runtime.template.team import FORMAT, Team

_SCALAR = {"type": ["string", "number", "boolean"]}


def json_schema() -> JsonSchema:
    """`$defs.Step` is one of the kinds. Each of those is titled with the key that marks it."""
    schema: JsonSchema = json.loads(_as_text())  # a copy, which the caller may change
    return schema


@functools.cache
def _as_text() -> str:
    kinds = Step.__subclasses__()
    sections: list[type[Section]] = [Team, *kinds]
    _, whole = models_json_schema([(each, "validation") for each in sections], schema_generator=_Generator)
    parts = whole["$defs"]
    for kind in kinds:
        part = parts[kind.__name__]
        part |= {"title": kind.kind, "description": part["properties"][kind.kind].get("description", "")}
    parts["Step"] = {"oneOf": [{"$ref": f"#/$defs/{kind.__name__}"} for kind in kinds]}
    _allow_short_forms(parts)
    parts.pop(Count.__name__, None)  # nothing refers to it
    team = parts.pop("Team")
    team["properties"]["format"]["const"] = FORMAT
    return json.dumps({"$schema": _Generator.schema_dialect, "title": "An AgentStore team", **team, "$defs": parts})


def _allow_short_forms(parts: JsonSchema) -> None:
    """What validators accept before pydantic sees it, and scalars that other YAML readers do not take for text."""
    chat = parts["Conversation"]["properties"]
    chat["members"]["items"] = {"anyOf": [{"type": "string"}, chat["members"]["items"]]}
    orders = {"type": "string", "enum": parts["Speaker"]["properties"]["order"]["enum"]}
    chat["speaker"]["anyOf"] = [orders, {"$ref": chat["speaker"].pop("$ref")}]
    parts["Input"]["properties"]["default"] |= _SCALAR
    parts["Value"]["properties"]["value"] |= _SCALAR
    for section in ("Example", "InnerTeam", "Opening"):
        parts[section]["properties"]["inputs"]["additionalProperties"] = _SCALAR
    for dollars in (parts["Opening"]["properties"]["cap"], parts["AskBuyer"]["properties"]["wage"]):
        dollars["type"] = ["string", "number"]
    parts["Use"]["properties"]["arguments"]["anyOf"][0]["additionalProperties"] = _SCALAR


class _Generator(GenerateJsonSchema):
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        section = super().model_schema(schema)
        meanings = {key: text for cls in schema["cls"].__mro__ for key, text in MEANINGS.get(cls.__name__, {}).items()}
        for key, described in section["properties"].items():
            if key in meanings:
                described["description"] = meanings[key]
        # A class's name and docstring are for those who read the code.
        kept = {word: value for word, value in section.items() if word not in ("title", "description")}
        return kept | {"additionalProperties": False}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        """Null is only a way to leave a key out, and is not worth offering."""
        return self.generate_inner(schema["schema"])

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        """Always with `additionalProperties`, so that a value is checked whatever its key."""
        mapping = super().dict_schema(schema)
        for pattern, values in mapping.pop("patternProperties", {}).items():
            mapping["additionalProperties"] = values
            mapping.setdefault("propertyNames", {})["pattern"] = pattern
        return mapping

    def function_plain_schema(self, schema: core_schema.PlainValidatorFunctionSchema) -> JsonSchemaValue:
        """A Count: a whole number, or an expression."""
        return {"type": ["integer", "string"]}

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        default = schema.get("default")
        default = default.given if isinstance(default, Count) else default
        default = default.source if isinstance(default, Template) else default
        is_worth_showing = isinstance(default, str | int | float) and default != ""
        return self.generate_inner(schema["schema"]) | ({"default": default} if is_worth_showing else {})

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value
