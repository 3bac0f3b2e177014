"""Values that fit a JSON Schema and that nobody could take for a real answer."""

import math
import re
import string
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]  # nothing public reads a pattern
from typing import Any

WORD = "placeholder"
ITEMS = 2  # so that a loop is seen to loop
MAX_VALUES = 400
MAX_CHARS = 1_000

_CHARACTERS = f"x{string.ascii_letters}{string.digits}{string.punctuation} "


def fitting(schema: Any, *, turn: int = 0) -> Any:
    """A later `turn` takes later choices. A schema that is too clever gets a value that does not fit."""
    return _Maker(turn).value(schema, "", 0)


class _Maker:
    def __init__(self, turn: int) -> None:
        self._turn = turn
        self._values_left = MAX_VALUES

    def value(self, schema: Any, name: str, index: int, *, is_item: bool = False) -> Any:
        """`index` tells the items of a list apart."""
        self._values_left -= 1
        schema = self._flat(schema if isinstance(schema, dict) else {})
        if "const" in schema:
            return schema["const"]
        if choices := schema.get("enum"):
            return choices[(self._turn + (index if is_item else 0)) % len(choices)]
        match _type_of(schema):
            case "object":
                return dict(self._fields(schema, index))
            case "array":
                return list(self._items(schema, name))
            case "integer" | "number" as kind:
                return _number(schema, index, is_whole=kind == "integer")
            case "boolean":
                return True
            case "null":
                return None
        return _text(schema, name, index + self._turn)

    def _flat(self, schema: dict[str, Any]) -> dict[str, Any]:
        """With its `allOf`, and one of its alternatives, folded in."""
        options = schema.get("anyOf") or schema.get("oneOf") or []
        parts = [*schema.get("allOf", ()), *options[min(self._turn, len(options) - 1) :][:1]]
        for part in (self._flat(part) for part in parts if isinstance(part, dict)):
            fields = schema.get("properties", {}) | part.get("properties", {})
            schema = schema | part | ({"properties": fields} if fields else {})
        return schema

    def _fields(self, schema: dict[str, Any], index: int) -> Iterator[tuple[str, Any]]:
        """One that is optional and has a default is left to that."""
        required = schema.get("required", ())
        for key, of in (
            dict.fromkeys(required, schema.get("additionalProperties")) | schema.get("properties", {})
        ).items():
            if key in required or (isinstance(of, dict) and "default" not in of):
                yield key, self.value(of, key, index)

    def _items(self, schema: dict[str, Any], name: str) -> Iterator[Any]:
        first, rest = schema.get("prefixItems", []), schema.get("items")
        count = len(first) if rest is False else max(ITEMS, len(first), schema.get("minItems", 0))
        if isinstance(rest, dict) and rest.get("enum") and schema.get("uniqueItems"):
            count = min(count, len(rest["enum"]))
        for index in range(int(min(count, schema.get("maxItems", count)))):
            if self._values_left <= 0:
                return
            yield self.value(first[index] if index < len(first) else rest, name, index, is_item=True)


def _type_of(schema: dict[str, Any]) -> str:
    implied = "object" if "properties" in schema or "required" in schema else "array" if "items" in schema else "string"
    given = schema.get("type", implied)
    return given if isinstance(given, str) else next((each for each in given if each != "null"), "null")


def _number(schema: dict[str, Any], index: int, *, is_whole: bool) -> float:
    least = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf))
    most = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf))
    unit = schema.get("multipleOf", 1)
    near = math.ceil(min(max(1, least), most) / unit)
    tried = [(near + offset) * unit for offset in (index, 0, 1, -1, -2)] + ([] if is_whole else [(least + most) / 2])
    excluded = (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum"))
    number: float = next((each for each in tried if least <= each <= most and each not in excluded), 0)
    return number


def _text(schema: dict[str, Any], name: str, index: int) -> str:
    """One word, so that it also does as the name of a file, a function or a role."""
    import regex

    suffix = f"_{index + 1}" if index else ""
    least, most = int(min(schema.get("minLength", 0), MAX_CHARS)), int(schema.get("maxLength", MAX_CHARS))
    stem = "_".join([WORD, *re.findall(r"\w+", name[:40])])
    text = (stem[: max(most - len(suffix), 0)] + suffix)[:most].ljust(least, "_")
    if "pattern" not in schema:
        return text
    try:
        spelt = (_matching(_parser.parse(schema["pattern"]), repeats) for repeats in (len(WORD) + index, least, 1))
        tried = (text, text.replace("_", "-"), text.replace("_", " "), *spelt)
        fits = (each for each in tried if least <= len(each) <= most)
        return next((each for each in fits if regex.search(schema["pattern"], each, timeout=0.01)), text)
    except (re.error, regex.error, TimeoutError, RecursionError):
        return text


def _matching(parts: Any, repeats: int) -> str:
    """Text for a parsed pattern, in which whatever can repeat does so about `repeats` times."""
    pieces = []
    for operation, argument in parts:
        match operation.name:
            case "LITERAL":
                pieces.append(chr(argument))
            case "ANY" | "NOT_LITERAL":
                pieces.append("y" if argument == ord("x") else "x")
            case "IN":
                pieces.append(_member(argument))
            case "BRANCH":
                pieces.append(_matching(argument[1][0], repeats))
            case "SUBPATTERN":
                pieces.append(_matching(argument[3], repeats))
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, inner = argument
                once = _matching(inner, 1)
                times = max(least, min(most, repeats)) if len(once) == 1 else least
                pieces.append((once * min(times, MAX_CHARS))[:MAX_CHARS])
    return "".join(pieces)[:MAX_CHARS]


def _member(members: Any) -> str:
    def holds(char: str) -> bool:
        classes = {"DIGIT": char.isdigit(), "WORD": char.isalnum() or char == "_", "SPACE": char.isspace()}
        return any(
            (kind.name == "LITERAL" and ord(char) == value)
            or (kind.name == "RANGE" and value[0] <= ord(char) <= value[1])
            or (kind.name == "CATEGORY" and classes[value.name.rpartition("_")[2]] != ("NOT" in value.name))
            for kind, value in members
        )

    kind, value = members[0]
    own = chr(value[0]) if kind.name == "RANGE" else chr(value) if kind.name == "LITERAL" else "x"
    return next((char for char in _CHARACTERS if holds(char) != (kind.name == "NEGATE")), own)
