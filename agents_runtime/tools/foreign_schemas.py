"""Reduces another program's JSON Schema to the part that is safe to check here and to nest in a prompt's.

References could fetch a URL or recurse for ever, and patterns can hang a model. The program checks the rest itself.
"""

import json
from typing import Any

from agents_runtime.core.model import JsonSchema
from agents_runtime.language.schemas import MAX_SCHEMA_CHARS

MAX_DEPTH = 12
MAX_PARTS = 1_000

_PLAIN = {"type", "description", "enum", "const", "default", "required", "minimum", "maximum"}
_PLAIN |= {"minLength", "maxLength", "minItems", "maxItems"}


def simplified(whole: JsonSchema) -> JsonSchema | None:
    """None if it is faulty or too large."""
    import jsonschema

    parts = 0

    def reduce(schema: Any, depth: int, within: tuple[str, ...]) -> JsonSchema:
        nonlocal parts
        if (parts := parts + 1) > MAX_PARTS:
            raise ValueError("too many parts")
        if not isinstance(schema, dict) or depth > MAX_DEPTH:
            return {}
        kept = {key: value for key, value in schema.items() if key in _PLAIN}
        if (reference := schema.get("$ref")) and reference not in within:
            return reduce(_referred_to(whole, reference), depth + 1, (*within, reference)) | kept
        if len(bases := schema.get("allOf", ())) == 1:
            return reduce(bases[0], depth + 1, within) | kept
        if "properties" in schema:
            kept["properties"] = {name: reduce(of, depth + 1, within) for name, of in schema["properties"].items()}
        if "items" in schema and "prefixItems" not in schema:
            kept["items"] = reduce(schema["items"], depth + 1, within)
        if schema.get("additionalProperties") is False and "patternProperties" not in schema:
            kept["additionalProperties"] = False
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            kept["anyOf"] = [reduce(choice, depth + 1, within) for choice in choices]
        return kept

    try:
        reduced = {"properties": {}, **reduce(whole, 0, ("#",)), "type": "object"}
        jsonschema.Draft202012Validator.check_schema(reduced)
    except (ValueError, TypeError, AttributeError, LookupError, jsonschema.SchemaError):
        return None
    return reduced if len(json.dumps(reduced)) <= MAX_SCHEMA_CHARS else None


def _referred_to(whole: JsonSchema, reference: str) -> Any:
    found: Any = whole if reference.startswith("#/") else None
    for name in reference.split("/")[1:]:
        found = found.get(name) if isinstance(found, dict) else None
    return found
