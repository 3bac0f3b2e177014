"""Reads the list of actions, which a person or a small model wrote."""

import json
from dataclasses import dataclass
from typing import Any

from . import keys, shorten

MAX_INPUT_BYTES = 100_000
MAX_ACTIONS = 100
MAX_TEXT_CHARS = 1000
VERBS = ("click", "type", "press", "expect", "open", "reload", "read")
FORM = f'Give a JSON list of {{"do": ..., "target": ..., "text": ...}}, where "do" is one of {", ".join(VERBS)}.'


class BadActions(Exception):
    pass


@dataclass(frozen=True)
class Action:
    do: str
    target: str = ""
    text: str = ""

    def __str__(self) -> str:
        target, text = (json.dumps(shorten(part, 60), ensure_ascii=False) for part in (self.target, self.text))
        if self.target and self.text:
            return f"{self.do} {text} in {target}"
        return f"{self.do} {target if self.target else text}" if self.target or self.text else self.do


def parse(source: bytes) -> list[Action]:
    if len(source) > MAX_INPUT_BYTES:
        raise BadActions(f"The actions are longer than {MAX_INPUT_BYTES:,} bytes.")
    try:
        items = json.loads(source) if source.strip() else []
    except (ValueError, RecursionError) as error:
        raise BadActions(f"The actions are not JSON ({error}). {FORM}") from error
    if not isinstance(items, list):
        raise BadActions(f"The actions are not a list. {FORM}")
    if len(items) > MAX_ACTIONS:
        raise BadActions(f"There are {len(items)} actions, and the most is {MAX_ACTIONS}.")
    actions = []
    for number, item in enumerate(items, 1):
        try:
            actions.append(_action(item))
        except BadActions as error:
            raise BadActions(f"Action {number} {error}") from error
    return actions


def _action(item: Any) -> Action:
    if not isinstance(item, dict):
        raise BadActions(f"is not an object. {FORM}")
    if unknown := sorted(item.keys() - {"do", "target", "text"}):
        raise BadActions(f'has the unknown key "{shorten(unknown[0], 40)}". {FORM}')
    do, target, text = _field(item, "do").strip().lower(), _field(item, "target").strip(), _field(item, "text")
    if do not in VERBS:
        raise BadActions(f'has "do": "{shorten(do, 40)}". {FORM}')
    if do == "reload":
        return Action(do)
    if do == "read":
        return Action(do, target)
    if do == "open":
        return Action(do, target or text.strip() or "/")
    if not (target or text):
        raise BadActions(f'({do}) needs a "{"target" if do == "click" else "text"}".')
    if do == "click":
        return Action(do, target or text)
    if do == "press":
        name = text or target
        if keys.named(name) is None:
            raise BadActions(f'names the unknown key "{shorten(name, 40)}". Use a letter, Enter, ArrowLeft and so on.')
        return Action(do, "" if target == name else target, name)
    return Action(do, target, text)


def _field(item: dict[str, Any], name: str) -> str:
    value = item.get(name)
    if isinstance(value, list | dict | bool):
        raise BadActions(f'has a "{name}" that is not text.')
    text = "" if value is None else str(value)
    if len(text) > MAX_TEXT_CHARS:
        raise BadActions(f'has a "{name}" of more than {MAX_TEXT_CHARS:,} characters.')
    return text.encode(errors="replace").decode()
