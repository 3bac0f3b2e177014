"""New inputs that resemble the examples. Nobody knows their results, but right drafts agree on them."""

import ast
import random
from collections.abc import Sequence
from typing import Any

from .request import Example

PROBES = 24


def like(calls: Sequence[ast.Call]) -> list[Example]:
    chance, found = random.Random(0), {}
    for call in chance.choices(calls, k=2 * PROBES) if calls else ():
        arguments = [repr(_varied(ast.literal_eval(argument), chance)) for argument in call.args]
        source = f"{ast.unparse(call.func)}({', '.join([*arguments, *map(ast.unparse, call.keywords)])})"
        found[source] = Example(source, "")
    return [*(Example(ast.unparse(call), "") for call in calls), *found.values()][:PROBES]


def _varied(value: Any, chance: random.Random) -> Any:
    """Of the same type and sign, since a function may assume either."""
    if value is None or isinstance(value, bool) or chance.random() < 0.25:
        return value
    if isinstance(value, int | float):
        moved = value + chance.randint(-3, 6)
        return moved if (moved > 0) == (value > 0) else value
    if isinstance(value, dict):
        return {key: _varied(each, chance) for key, each in value.items()}
    if isinstance(value, str) and value:
        return "".join(_reordered(list(value), chance))
    if isinstance(value, list | tuple) and value:
        return type(value)(_varied(each, chance) for each in _reordered(list(value), chance))
    return value


def _reordered(items: list[Any], chance: random.Random) -> list[Any]:
    here, there = chance.randrange(len(items)), chance.randrange(len(items))
    match chance.choice(["swap", "repeat", "drop"]):
        case "swap":
            items[here], items[there] = items[there], items[here]
        case "drop" if len(items) > 1:
            del items[here]
        case _:
            items.insert(there, items[here])
    return items
