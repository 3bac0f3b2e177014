"""A command's result, on standard output. Whatever a store or a stranger wrote is made printable first."""

import json
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agents_runtime.core.money import format_usd
from agents_runtime.core.text import printable

_PRICES = {"per_run": "a run", "one_time": "once", "per_success": "per success", "guaranteed": "guaranteed"}


def result(arguments: Namespace, value: object, *lines: str) -> int:
    print(json.dumps(value) if arguments.json else printable("\n".join(filter(None, lines))))
    return 0


def table(rows: Iterable[Sequence[str]]) -> list[str]:
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells]


def fee(price: Mapping[str, Any]) -> str:
    if not price["price_micros"]:
        return "no fee"
    return f"{format_usd(price['price_micros'])} {_PRICES.get(price['pricing'], price['pricing'])}"
