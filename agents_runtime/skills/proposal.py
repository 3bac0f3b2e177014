"""Reads what a team offers as a skill. Its code and tests stay text: only the sandbox parses them."""

import json
import keyword
import re
from collections.abc import Collection, Mapping
from typing import Any

from agents_runtime.core.errors import BadInput
from agents_runtime.core.skills import Parameter, Skill
from agents_runtime.core.text import printable, well_formed
from agents_runtime.language import fences, schemas

MAX_CODE_CHARS = 10_000
MAX_TEST_CHARS = 1_000
MAX_NEW_TESTS = 5
MAX_TESTS = 30
MIN_TESTS = 3

_TEXT = {"type": "string"}
_WORDS = {"type": "string", "maxLength": 300}


def _record(required: list[str], **fields: Any) -> dict[str, Any]:
    return {"type": "object", "required": required, "properties": fields, "additionalProperties": False}


_TYPE = {"enum": ["string", "integer", "number", "boolean", "array", "object"]}
_RESPONSES = {"type": "array", "items": _record(["url", "body"], url=_TEXT, body=_TEXT)}
_TEST = _record([], code=_TEXT, given={}, expect={}, responses=_RESPONSES) | {"type": ["object", "string"]}
_PROPOSAL = _record(
    [],
    name=_WORDS,
    description=_WORDS | {"minLength": 1},
    parameters={
        "type": "array",
        "maxItems": 10,
        "items": _record(["name", "type"], name=_WORDS, type=_TYPE, description=_WORDS),
    },
    code=_TEXT,
    tests={"type": "array", "maxItems": MAX_NEW_TESTS, "items": _TEST},
    hosts={"type": "array", "maxItems": 5, "items": {"type": "string", "maxLength": 253}},
    sends={"type": "boolean"},
)


def read(offered: Mapping[str, Any], *, library: Mapping[str, Skill], reserved: Collection[str]) -> Skill:
    """The next version of the skill of that name, or else its first. Raises BadInput, worded for its maker."""
    if faults := schemas.faults(offered, _PROPOSAL):
        raise BadInput("\n".join(fault.removeprefix("$.") for fault in faults))
    name = _identifier(offered["name"])
    if name in reserved:
        raise BadInput(f"{name!r} is the name of a built-in tool. Choose another.")
    parameters = tuple(
        Parameter(name=_identifier(each["name"]), type=each["type"], description=_line(each.get("description", "")))
        for each in offered["parameters"]
    )
    if len({each.name for each in parameters}) < len(parameters):
        raise BadInput("Two parameters have one name. Give each its own.")
    previous = library.get(name)
    return Skill(
        name=name,
        description=_line(offered["description"]),
        parameters=parameters,
        code=_code(offered["code"]),
        tests=_tests([*(previous.tests if previous else ()), *offered["tests"]]),
        hosts=tuple(sorted({_host(host) for host in offered["hosts"]})),
        sends=offered["sends"] and bool(offered["hosts"]),
        version=previous.version + 1 if previous else 1,
    )


def _identifier(given: str) -> str:
    """`Count vowels` and `countVowels` are both `count_vowels`."""
    name = re.sub(r"[\s-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", given.strip())).lower()
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name) or keyword.iskeyword(name):
        raise BadInput(
            f"{given[:60]!r} cannot be a name. Use up to 40 ASCII letters, digits and underscores, starting with a "
            "letter, and no keyword of Python."
        )
    return name


def _line(text: str) -> str:
    return printable(" ".join(text.split()))


def _code(reply: str) -> str:
    """Bare code, or the first code block that defines something."""
    if len(reply) > 3 * MAX_CODE_CHARS:
        raise BadInput(f"The code is longer than {MAX_CODE_CHARS:,} characters. Shorten it.")
    blocks = (block.text for block in fences.blocks(reply) if "def " in block.text)
    code = well_formed(next(blocks, reply)).replace("\r\n", "\n").strip("\n")
    if not code.strip():
        raise BadInput("There is no code.")
    if len(code) > MAX_CODE_CHARS:
        raise BadInput(f"The code is longer than {MAX_CODE_CHARS:,} characters. Shorten it.")
    if not all(char.isprintable() or char in "\n\t" for char in code):  # whoever approves it must see all of it
        raise BadInput("The code holds an invisible or control character. Write that as an escape.")
    return f"{code}\n"


def _tests(offered: list[Any]) -> tuple[dict[str, Any], ...]:
    distinct: dict[str, dict[str, Any]] = {}
    for each in offered:
        test = {"code": each} if isinstance(each, str) else each
        if test.keys() - {"responses"} not in ({"code"}, {"given"}, {"given", "expect"}):
            raise BadInput("A test has either `code`, or `given` and what to `expect`.")
        if len(text := json.dumps(test, sort_keys=True, ensure_ascii=False)) > MAX_TEST_CHARS:
            raise BadInput(f"A test is longer than {MAX_TEST_CHARS:,} characters. Shorten it.")
        distinct.setdefault(text, test)
    if len(distinct) < MIN_TESTS:
        raise BadInput(f"A skill needs {MIN_TESTS} different tests, and this has {len(distinct)}.")
    if len(distinct) > MAX_TESTS:
        raise BadInput(f"A skill keeps at most {MAX_TESTS} tests over all its versions. Use another name.")
    return tuple(distinct.values())


def _host(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*", name.lower()):
        raise BadInput(f"{name[:80]!r} is not a host's name, such as api.example.com. A skill names each of its hosts.")
    return name.lower()
