"""A JSON Schema as a form that a person can fill in, and the filled form as the value that the schema asks for."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from agents_runtime.core.events import MAX_ANSWER_CHARS, FormField
from agents_runtime.core.text import printable
from agents_runtime.language import schemas

MAX_FIELD_CHARS = 20_000
WHOLE = "answer"  # the name of the one field of a schema that is not an object

Path = tuple[str, ...]


def option(value: Any) -> str:
    """How a choice is shown, and answered: on one line."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = value if isinstance(value, str) else "none" if value is None else json.dumps(value, ensure_ascii=False)
    return printable(" ".join(text.split())) or "(nothing)"


def fields(schema: Any) -> list[FormField]:
    return [_field(path, leaf, required) for path, leaf, required in _leaves(schema) if "const" not in leaf]


def value(schema: Any, filled: Mapping[str, str]) -> Any:
    """What does not fit is passed on as typed, for the schema's own check to name."""
    return _form_reader(schema)(filled)


def alternatives(schema: Any) -> dict[str, Any]:
    """Where the schema first allows several shapes: by the name of each, the whole schema narrowed to it."""
    if not isinstance(schema, dict):
        return {}
    rest = {key: each for key, each in schema.items() if key not in ("anyOf", "oneOf")}
    if shapes := [each for each in schema.get("anyOf") or schema.get("oneOf") or () if isinstance(each, dict)]:
        named: dict[str, Any] = {}
        for number, shape in enumerate(shapes, 1):
            name = _shape_name(shape)
            shared = {"properties": rest["properties"] | shape.get("properties", {})} if "properties" in rest else {}
            named[f"{name} ({number})" if name in named else name] = rest | shape | shared
        return named
    for key, inner in schema.get("properties", {}).items():
        if found := alternatives(inner):
            return {name: schema | {"properties": schema["properties"] | {key: each}} for name, each in found.items()}
    return {}


def _shape_name(shape: dict[str, Any]) -> str:
    parts = [shape, *(each for each in shape.get("properties", {}).values() if isinstance(each, dict))]
    fixed = (choices[0] for part in parts if len(choices := _choices(part)) == 1)
    return option(next(fixed, shape.get("title") or ", ".join(shape.get("properties", ())) or schemas.outline(shape)))


def _leaves(schema: Any, path: Path = (), required: bool = True) -> Iterator[tuple[Path, dict[str, Any], bool]]:
    schema = schema if isinstance(schema, dict) else {}
    if len(choices := _choices(schema)) == 1 and required:
        yield path, {"const": choices[0]}, True
    elif schema.get("properties"):
        for key, inner in schema["properties"].items():
            yield from _leaves(inner, (*path, key), required and key in schema.get("required", ()))
    elif "properties" in schema:
        yield path, {"const": {}}, required
    else:
        yield path, schema, required and "default" not in schema


def _name(path: Path) -> str:
    return option(".".join(path)) if path else WHOLE


def _field(path: Path, schema: dict[str, Any], required: bool) -> FormField:
    label = option(schema.get("title") or (path or [WHOLE])[-1].replace("_", " ").capitalize())
    hint = printable(str(schema.get("description", "")))
    field = FormField(name=_name(path), label=label, required=required, hint=hint)
    if choices := _choices(schema):
        own: dict[str, Any] = {"kind": "choice", "options": list(dict.fromkeys(map(option, choices)))}
    elif (kind := _type(schema)) in ("integer", "number"):
        own = {"kind": kind}
    elif kind == "array":
        hint = f"{hint} {_line_hint(schema.get('items'))}".strip()
        own = {"kind": "lines", "hint": hint, "required": required and schema.get("minItems", 0) > 0}
    elif kind == "object":
        own = {"kind": "lines", "hint": f"{hint} One a line, as name: value.".strip(), "required": False}
    else:
        most = min(int(schema.get("maxLength", MAX_FIELD_CHARS)), MAX_FIELD_CHARS)
        own = {"max_chars": most, "required": required and (not path or schema.get("minLength", 0) > 0)}
    return field.model_copy(update={"max_chars": MAX_ANSWER_CHARS} | own)


def _line_hint(item: Any) -> str:
    columns = fields(item)
    if len(columns) > 1:
        names = (each.label + (" (with commas)" if each.kind == "lines" else "") for each in columns)
        return f"One a line, as {' | '.join(names)}."
    return f"One a line, from: {', '.join(columns[0].options)}." if columns and columns[0].options else "One a line."


def _form_reader(schema: Any) -> Callable[[Mapping[str, str]], Any]:
    """The schema is gone through once, not once a line: a long list against a large schema would stall a worker."""
    leaves = [(path, _name(path), _reader(leaf), required) for path, leaf, required in _leaves(schema)]

    def read(filled: Mapping[str, str]) -> Any:
        whole: dict[str, Any] = {}
        for path, name, reader, required in leaves:
            text = filled.get(name, "")
            if not path:
                return reader(text)
            if text or required:
                holder = whole
                for part in path[:-1]:
                    holder = holder.setdefault(part, {})
                holder[path[-1]] = reader(text)
        return whole

    return read


def _reader(schema: dict[str, Any]) -> Callable[[str], Any]:
    if "const" in schema:
        return lambda _: schema["const"]
    if choices := {option(choice): choice for choice in _choices(schema)}:
        return lambda text: choices.get(text, text)
    if _type(schema) == "array":
        return partial(_rows, fields(schema.get("items")), _form_reader(schema.get("items")))
    readers: dict[str, Callable[[str], Any]] = {"integer": _scalar, "number": _scalar, "object": _pairs}
    return readers.get(_type(schema), str)


def _rows(columns: list[FormField], read: Callable[[Mapping[str, str]], Any], text: str) -> list[Any]:
    rows = (zip(columns, line.split("|", len(columns) - 1), strict=False) for line in _lines(text))
    return [
        read({each.name: cell.replace(",", "\n") if each.kind == "lines" else cell.strip() for each, cell in row})
        for row in rows
    ]


def _pairs(text: str) -> dict[str, Any]:
    return {name.strip(): _scalar(rest.strip()) for name, _, rest in (line.partition(":") for line in _lines(text))}


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _scalar(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _choices(schema: dict[str, Any]) -> list[Any]:
    if "const" in schema:
        return [schema["const"]]
    return list(schema.get("enum") or ([True, False] if _type(schema) == "boolean" else []))


def _type(schema: dict[str, Any]) -> str:
    named = schema.get("type", "array" if "items" in schema else "string")
    return str(named if isinstance(named, str) else next((each for each in named if each != "null"), "string"))
