"""Turns the records of HumanEval and of sanitized MBPP, as their authors publish them, into a suite's cases."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from agents_runtime.core.errors import BadInput

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Dataset:
    about: Mapping[str, object]  # the suite's own keys
    mark: str  # a key that only its records have
    case: Callable[[Record], dict[str, object]]


def _human_eval(record: Record) -> dict[str, object]:
    prompt, name = _text(record, "prompt"), _text(record, "entry_point")
    return {
        "id": _id(record),
        "goal": f"Complete this Python function.\n\n```python\n{prompt.strip()}\n```",
        "function": {"name": name, "given": prompt, "tests": f"{_text(record, 'test')}\n\ncheck({name})\n"},
    }


def _mbpp(record: Record) -> dict[str, object]:
    asserts, imports = _lines(record, "test_list"), _lines({"test_imports": [], **record}, "test_imports")
    if len(asserts) < 2:
        raise BadInput("`test_list` needs two asserts or more: one to show, and one to hide.")
    defined = re.findall(r"^def +(\w+)", _text(record, "code"), re.MULTILINE)
    called = re.findall(r"(?<![\w.])(\w+) *\(", asserts[0])
    if not (name := next((each for each in called if each in defined), "")):
        raise BadInput("the first assert calls no function that `code` defines.")
    imports = [*imports, *_borrowed_imports(_text(record, "code"), asserts, imports)]
    example = "\n".join([*imports, asserts[0]])
    return {
        "id": f"MBPP/{_id(record)}",
        "goal": f"{_text(record, 'prompt').strip()} It must pass this test:\n\n```python\n{example}\n```",
        "function": {"name": name, "given": "\n".join(imports), "tests": "\n".join(asserts)},
    }


def _borrowed_imports(code: str, asserts: list[str], stated: list[str]) -> list[str]:
    """A few asserts use a module that only the reference solution imports."""
    used = re.findall(r"(?<![\w.])(\w+)\.", "\n".join(asserts))
    lines = (f"import {name}" for name in re.findall(r"^import +(\w+)\s*$", code, re.MULTILINE) if name in used)
    return [line for line in dict.fromkeys(lines) if line not in stated]


def _id(record: Record) -> str:
    number = record.get("task_id")
    if type(number) is int or (type(number) is float and number.is_integer()):  # a data frame writes 12 as 12.0
        return str(int(number))
    return _text(record, "task_id")


def _text(record: Record, key: str) -> str:
    if not isinstance(text := record.get(key), str):
        raise BadInput(f"`{key}` {'must be text' if key in record else 'is missing'}.")
    if not text.strip():
        raise BadInput(f"`{key}` is empty.")
    return text


def _lines(record: Record, key: str) -> list[str]:
    if not (isinstance(lines := record.get(key), list) and all(isinstance(line, str) for line in lines)):
        raise BadInput(f"`{key}` must be a list of texts.")
    return lines


# Neither dataset states a person's effort, so the minutes are this project's estimate.
DATASETS = (
    Dataset(
        {
            "name": "humaneval",
            "title": "HumanEval",
            "summary": "Python functions from docstrings, in the format of HumanEval (Chen et al., 2021; MIT licence).",
            "effort_minutes": 5,
        },
        "entry_point",
        _human_eval,
    ),
    Dataset(
        {
            "name": "mbpp",
            "title": "MBPP",
            "summary": "Python functions from a sentence, in the format of MBPP (Austin et al., 2021; CC BY 4.0).",
            "effort_minutes": 3,
        },
        "test_list",
        _mbpp,
    ),
)
