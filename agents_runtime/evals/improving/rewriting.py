"""Sets one value in YAML text, and leaves every character around it as it was."""

import copy
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import yaml

from agents_runtime.core.errors import BadInput
from agents_runtime.language import document
from agents_runtime.language.document import InvalidDocument, Location

Value = str | int | dict[str, str | int]


def put(text: str, location: Location, value: Value) -> str:
    """Replaces or adds the key that ends `location`. Raises BadInput.

    Each way to spell it is read back, and the first that changes this value and no other is taken.
    """
    *above, key = location
    text = text.removeprefix("\ufeff")
    expected = copy.deepcopy(document.parse(text, source="team").value)
    reduce(getitem, above, expected)[key] = _as_read(value)
    mapping: Any = yaml.compose(text, yaml.BaseLoader)
    for part in above:
        mapping = mapping and (mapping.value[part] if isinstance(part, int) else _own(mapping, part)[1])
    for start, end, spelling in _splices(text, mapping, str(key), value) if mapping else ():
        changed = text[:start] + spelling.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]
        with suppress(InvalidDocument):
            if document.parse(changed, source="team").value == expected:
                return changed
    raise BadInput(f"`{key}` cannot be changed in that place alone, since an anchor shares it.")


def _as_read(value: Value) -> object:
    return {key: str(each) for key, each in value.items()} if isinstance(value, dict) else str(value)


def _own(mapping: yaml.Node, name: str) -> tuple[Any, Any]:
    return next((pair for pair in mapping.value if pair[0].value == name), (None, None))


def _splices(text: str, mapping: Any, name: str, value: Value) -> Iterator[tuple[int, int, str]]:
    key, old = _own(mapping, name)
    last = mapping.value[-1][0]
    margin = " " * last.start_mark.column
    is_json = last.style == '"'
    spellings = [*([] if is_json else [_as_yaml(value)]), json.dumps(value, ensure_ascii=False)]
    if old is None:
        between = ", " if mapping.flow_style else f"\n{margin}"
        end = _end(text, mapping.value[-1][1])
        after = end if mapping.flow_style else end + len(re.split(r"[\r\n]", text[end:], maxsplit=1)[0])
        for pair in (f"{json.dumps(name) if is_json else name}: {spelling}" for spelling in spellings):
            yield after, after, between + pair
            yield last.start_mark.index, last.start_mark.index, pair + between
        return
    if old.start_mark.index < key.end_mark.index:  # an alias, whose node is that of its anchor
        return
    start, end = old.start_mark.index, _end(text, old)
    if isinstance(value, str) and not mapping.flow_style and ("\n" in value or old.style in ("|", ">")):
        spellings.insert(0, _as_block(value, text[start:end] if old.style in ("|", ">") else "", margin))
    yield from ((start, end, spelling) for spelling in spellings)


def _end(text: str, node: Any) -> int:
    """Without the blank lines and comments that follow it."""
    while not (isinstance(node, yaml.ScalarNode) or node.flow_style):
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _as_yaml(value: Value) -> str:
    if isinstance(value, dict):
        return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=math.inf).strip()
    return str(value)


def _as_block(value: str, old_block: str, margin: str) -> str:
    """With the old block's indentation, and any comment on its first line."""
    header, *body = old_block.splitlines() or [""]
    indent = next((line.removesuffix(line.lstrip(" ")) for line in body if line.strip()), f"{margin}  ")
    lines = (indent + line if line else "" for line in value.removesuffix("\n").split("\n"))
    return "\n".join([("|" if value.endswith("\n") else "|-") + header.lstrip("|>+-123456789"), *lines])
