"""The published JSON Schema of the team format."""

import jsonschema
import pytest
import yaml

from agents_runtime import teams
from agents_runtime.language.sections import Section
from agents_runtime.steps.base import Step
from agents_runtime.template.meanings import MEANINGS
from agents_runtime.template.schema import json_schema

SMALL = {"format": 1, "name": "t", "roles": {"a": {"instructions": "Work."}}, "steps": [{"id": "s", "text": "x"}]}


def faults(team):
    return [error.json_path for error in jsonschema.Draft202012Validator(json_schema()).iter_errors(team)]


def descendants(cls):
    return {each for child in cls.__subclasses__() for each in (child, *descendants(child))}


def test_it_is_a_schema_that_has_every_kind_of_step():
    schema = json_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    titles = {schema["$defs"][each["$ref"].rpartition("/")[2]]["title"] for each in schema["$defs"]["Step"]["oneOf"]}
    assert titles == {kind.kind for kind in descendants(Step)} >= {"ask", "team", "play"}


def test_every_key_has_a_description_and_every_description_a_key():
    schema = json_schema()
    parts = {"Team": schema, **schema["$defs"]}
    keys = [(name, key, of) for name, part in parts.items() for key, of in part.get("properties", {}).items()]
    assert [(name, key) for name, key, of in keys if not of.get("description")] == [], "add them to meanings.py"
    known = {(cls.__name__, key) for cls in descendants(Section) for key in cls.known_keys()}
    assert {(name, key) for name, meanings in MEANINGS.items() for key in meanings} <= known


@pytest.mark.parametrize("name", teams.names())
def test_a_built_in_team_fits_it(name):
    assert faults(yaml.load(teams.built_in(name).text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))) == []


@pytest.mark.parametrize(
    ("change", "at"),
    [
        ({"format": 2}, "$.format"),
        ({"sumary": "x"}, "$"),
        ({"inputs": {"n": {"type": "string"}}}, "$.inputs.n.type"),
        ({"steps": [{"id": "s", "ask": "x"}]}, "$.steps[0]"),
        ({"steps": [{"id": "s", "text": "x", "value": "1"}]}, "$.steps[0]"),
        ({"steps": [{"id": "s", "parallel": [{"id": "t", "txet": "x"}]}]}, "$.steps[0]"),
    ],
)
def test_it_refuses_what_the_format_does(change, at):
    assert (faults(SMALL), faults(SMALL | change)) == ([], [at])
