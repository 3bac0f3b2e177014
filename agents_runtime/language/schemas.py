"""The JSON Schemas that creators write: checking them, and checking values against them."""

import copy
import functools
import itertools
import json
import math
import re
import time
from collections.abc import Iterator
from contextvars import ContextVar
from re import _parser  # type: ignore[attr-defined]  # nothing public reads a pattern without compiling it
from typing import Annotated, Any

from pydantic import BeforeValidator

from agents_runtime.core.model import JsonSchema
from agents_runtime.language import effort
from agents_runtime.language.document import Unquoted
from agents_runtime.language.sections import suggest

MAX_SCHEMA_CHARS = 20_000
MAX_CPU_S = 0.5
MAX_FAULTS = 5
SYMBOLS_PER_PART = 20  # checking one takes as long as reading this much of a template
COMPARED_CHARS_PER_SYMBOL = 300
MAX_PATTERN_REPEATS = 10_000

# References could fetch a URL or recurse for ever; the others run regular expressions that cannot be timed out.
_REFUSED = {"$ref", "$dynamicRef", "$schema", "patternProperties", "unevaluatedProperties", "unevaluatedItems"}
_TEXT_KEYWORDS = {"title", "description", "pattern", "format", "required"}
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9]\d{0,17})(\.\d{1,17})?(e[-+]?\d{1,2})?")
_COUNT = re.compile(r"(?:([)}+*?])\s*+)?\{(,?\d[\d,]*+)\}")
_OTHER_KEYWORDS = {
    "title",
    "description",
    "default",
    "examples",
    "$comment",
    "then",
    "else",
    "minContains",
    "maxContains",
}
_cpu_deadline: ContextVar[float] = ContextVar("cpu_deadline")


def _read_schema(given: Any) -> JsonSchema:
    import jsonschema  # here, because only teams with a `returns` should pay for the import

    if not isinstance(given, dict):
        raise ValueError("must be a JSON Schema, such as {type: object, properties: {name: {type: string}}}.")
    schema: JsonSchema = _typed(given)
    if effort.is_vetted():
        return schema
    if len(json.dumps(schema)) > MAX_SCHEMA_CHARS:
        raise ValueError(f"is longer than {MAX_SCHEMA_CHARS:,} characters as JSON.")
    effort.spend(_symbols(schema), on=given)
    formats = jsonschema.FormatChecker(())
    # Patterns are only parsed: `re` takes milliseconds to compile each wide range, and `regex` is what runs them.
    formats.checks("regex", raises=re.error)(lambda text: not isinstance(text, str) or _parser.parse(text) is not None)
    try:
        jsonschema.Draft202012Validator.check_schema(schema, format_checker=formats)
    except jsonschema.SchemaError as error:
        raise ValueError(f"is not a valid JSON Schema at {error.json_path}: {error.message[:200]}.") from error
    except (OverflowError, RecursionError) as error:
        raise ValueError("has a pattern that is too large.") from error
    _require_known_keywords(schema, {*jsonschema.Draft202012Validator.VALIDATORS, *_OTHER_KEYWORDS})
    return schema


Schema = Annotated[JsonSchema, BeforeValidator(_read_schema)]


def _symbols(value: Any) -> int:
    """At most the work of checking it, since any mapping or truth value in it may be a schema."""
    if isinstance(value, dict):
        pattern = value.get("pattern")
        return SYMBOLS_PER_PART + (len(pattern) if isinstance(pattern, str) else 0) + sum(map(_symbols, value.values()))
    if isinstance(value, list):
        # To find a repeat in a list that it cannot sort, jsonschema compares every pair.
        compared = 0 if all(isinstance(item, str) for item in value) else len(value) * len(json.dumps(value))
        return 2 * len(value) + compared // COMPARED_CHARS_PER_SYMBOL + sum(map(_symbols, value))
    return SYMBOLS_PER_PART if isinstance(value, bool) else 0


def _require_known_keywords(schema: Any, known: set[str]) -> None:
    """JSON Schema ignores what it does not know, so a misspelt `required` would silently require nothing."""
    if isinstance(schema, dict):
        for keyword in sorted(schema.keys() - known):
            raise ValueError(f"has the unknown keyword {keyword!r}. {suggest(keyword, known)}")
        for inner in (schema.get("items"), *schema.get("properties", {}).values()):
            _require_known_keywords(inner, known)


def _repeats(pattern: str) -> int:
    """At most how far compiling unrolls it. Compiling cannot be timed out."""
    counts = [(bool(group), max(map(int, re.findall(r"\d+", numbers)))) for group, numbers in _COUNT.findall(pattern)]
    return math.prod(max(1, n) for of_group, n in counts if of_group) * max(
        (n for of, n in counts if not of), default=1
    )


def _typed(value: Any, *, as_text: bool = False) -> Any:
    """Gives unquoted scalars the types that JSON would, except where the schema calls for text."""
    if isinstance(value, list):
        return [_typed(item, as_text=as_text) for item in value]
    if not isinstance(value, dict):
        is_json = isinstance(value, Unquoted) and not as_text and _JSON_SCALAR.fullmatch(value.lower())
        return json.loads(value.lower()) if is_json else None if value is None else str(value)
    if refused := _REFUSED & value.keys():
        raise ValueError(f"uses {min(refused)}, which is not supported. Write the schema out in full.")
    if isinstance(pattern := value.get("pattern"), str) and _repeats(pattern) > MAX_PATTERN_REPEATS:
        raise ValueError(f"has a pattern that repeats more than {MAX_PATTERN_REPEATS:,} times. Use maxLength.")
    if isinstance(value.get("type"), list):
        value = {**value, "type": [name or "null" for name in value["type"]]}
    literals = {"enum", "const", "default"} if value.get("type") == "string" else set()
    return {key: _typed(item, as_text=key in _TEXT_KEYWORDS or key in literals) for key, item in value.items()}


def outline(schema: Any) -> str:
    """The shape in a few words, such as `{"tags": [string]}`. Shown a whole schema, a small model describes it."""
    if not isinstance(schema, dict):
        return "any"
    if "enum" in schema:
        shape = " or ".join(json.dumps(choice, ensure_ascii=False) for choice in schema["enum"])
    elif "properties" in schema:
        fields = (f"{json.dumps(name, ensure_ascii=False)}: {outline(of)}" for name, of in schema["properties"].items())
        shape = f"{{{', '.join(fields)}}}"
    elif "items" in schema:
        shape = f"[{outline(schema['items'])}]"
    else:
        shape = schema["type"] if isinstance(schema.get("type"), str) else json.dumps(schema, ensure_ascii=False)
    return f"{shape} ({schema['description']})" if "description" in schema else shape


def with_defaults(value: Any, schema: Any) -> Any:
    """Fills in the fields that the schema gives a `default` for and the value leaves out."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list):
        return [with_defaults(item, schema.get("items")) for item in value]
    if not isinstance(value, dict):
        return value
    fields = schema.get("properties", {})
    filled = {name: with_defaults(item, fields.get(name)) for name, item in value.items()}
    for name, field in fields.items():
        if name not in filled and isinstance(field, dict) and "default" in field:
            filled[name] = copy.deepcopy(field["default"])
    return filled


def faults(value: Any, schema: JsonSchema) -> list[str]:
    """How the value departs from the schema, worded for the model that wrote it."""
    _cpu_deadline.set(time.thread_time() + MAX_CPU_S)
    try:
        errors = itertools.islice(_validator()(schema).iter_errors(value), MAX_FAULTS)
        return [f"{error.json_path}: {error.message[-200:]}" for error in errors]
    except OverflowError:
        return ["it holds a number that is too large"]
    except TimeoutError:
        return [f"it takes more than {MAX_CPU_S} s to check against the schema"]


@functools.cache
def _validator() -> Any:
    import jsonschema
    import regex

    def pattern(_: Any, expected: str, value: Any, __: Any) -> Iterator[jsonschema.ValidationError]:
        if isinstance(value, str) and not regex.search(expected, value, timeout=MAX_CPU_S):
            yield jsonschema.ValidationError(f"{value!r} does not match {expected!r}")

    def unique_items(_: Any, wanted: bool, value: Any, __: Any) -> Iterator[jsonschema.ValidationError]:
        if wanted and isinstance(value, list) and len({json.dumps(x, sort_keys=True) for x in value}) < len(value):
            yield jsonschema.ValidationError("it has an item twice")

    def timed(keyword: Any) -> Any:
        def check(*arguments: Any) -> Any:
            if time.thread_time() > _cpu_deadline.get():
                raise TimeoutError
            return keyword(*arguments)

        return check

    keywords = {**jsonschema.Draft202012Validator.VALIDATORS, "pattern": pattern, "uniqueItems": unique_items}
    extend: Any = jsonschema.validators.extend
    return extend(jsonschema.Draft202012Validator, {name: timed(keyword) for name, keyword in keywords.items()})
