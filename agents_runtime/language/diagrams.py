"""Mermaid diagrams, made from data so that they always render. No word of a model's is ever read as Mermaid syntax."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from agents_runtime.language.bounds import RenderError

MAX_PARTS = 40  # points, classes, members of a class, messages or boxes; any more are left out
MAX_LABEL_CHARS = 80
MAX_LINE_POINTS = 25  # any more, and their labels would run together
MAX_CHARTED = 1e15
SCALE = 10

Part = Mapping[str, Any]

# What Mermaid gives a meaning to somewhere becomes its full-width twin, which reads the same and means nothing.
_TWINS = {ord(mark): ord(mark) + 0xFEE0 for mark in '"`#%&;:<>[]{}|\\~$'}


def quadrant_chart(points: Sequence[Part], x_axis: str, y_axis: str) -> str:
    """Each point is `{name, x, y}`, from 0 to 10."""
    lines = [f'x-axis "Low {_label(x_axis)}" --> "High {_label(x_axis)}"']
    lines += [f'y-axis "Low {_label(y_axis)}" --> "High {_label(y_axis)}"']
    lines += [f'"{_label(each["name"])}": [{_share(each["x"])}, {_share(each["y"])}]' for each in points[:MAX_PARTS]]
    return _fenced("quadrantChart", lines)


def class_diagram(classes: Sequence[Part]) -> str:
    """Each class is `{name}`, with any of the lists `fields`, `methods` and `uses` (names of other classes)."""
    classes = classes[:MAX_PARTS]
    ids = _ids([each["name"] for each in classes])
    lines = [f'class {id_}["{_label(name)}"]' for name, id_ in ids.items()]
    for each in classes:
        id_ = ids[each["name"]]
        lines += [f"{id_} : +{_member(field, is_method=False)}" for field in each.get("fields", ())[:MAX_PARTS]]
        lines += [f"{id_} : +{_member(method, is_method=True)}" for method in each.get("methods", ())[:MAX_PARTS]]
        lines += [f"{id_} --> {ids[other]}" for other in ids if other in each.get("uses", ())]
    return _fenced("classDiagram", lines)


def sequence_diagram(messages: Sequence[Part]) -> str:
    """Each message is `{sender, receiver, message}`."""
    messages = messages[:MAX_PARTS]
    ids = _ids([each[end] for each in messages for end in ("sender", "receiver")])
    lines = [f"participant {id_} as {_label(name)}" for name, id_ in ids.items()]
    lines += [f"{ids[each['sender']]}->>{ids[each['receiver']]}: {_label(each['message'])}" for each in messages]
    return _fenced("sequenceDiagram", lines)


def flowchart(boxes: Sequence[Part], name_field: str, needs_field: str) -> str:
    """An arrow leads to each box from those that it needs."""
    boxes = boxes[:MAX_PARTS]
    ids = _ids([each[name_field] for each in boxes])
    lines = [f'{id_}["{_label(name)}"]' for name, id_ in ids.items()]
    for each in boxes:
        lines += [f"{ids[other]} --> {ids[each[name_field]]}" for other in ids if other in each.get(needs_field, ())]
    return _fenced("flowchart LR", lines)


def bar_chart(items: Sequence[Part], label_field: str, value_field: str, title: str = "") -> str:
    """The bars lie on their sides, where long labels have room."""
    return _xy_chart("xychart-beta horizontal", "bar", items[:MAX_PARTS], label_field, value_field, title)


def line_chart(items: Sequence[Part], label_field: str, value_field: str, title: str = "") -> str:
    """A long series is sampled evenly, so that it still shows where it ended."""
    if len(items) > MAX_LINE_POINTS:
        items = [items[round(at * (len(items) - 1) / (MAX_LINE_POINTS - 1))] for at in range(MAX_LINE_POINTS)]
    mark = "line" if len(items) > 1 else "bar"  # a line through one point cannot be seen
    return _xy_chart("xychart-beta", mark, items, label_field, value_field, title)


def _xy_chart(kind: str, mark: str, items: Sequence[Part], label_field: str, value_field: str, title: str) -> str:
    if not items:
        return ""
    labels = ", ".join(f'"{label}"' for label in _distinct([_label(each[label_field]) for each in items]))
    values = [_amount(each[value_field]) for each in items]
    least, most = min(0, *values), max(0, *values)
    lines = [f'title "{_label(title)}"'] if title else []
    lines += [f"x-axis [{labels}]"]
    lines += [f'y-axis "{_label(value_field)}" {_decimal(least)} --> {_decimal(most if most > least else 1)}']
    return _fenced(kind, [*lines, f"{mark} [{', '.join(map(_decimal, values))}]"])


def _distinct(labels: Sequence[str]) -> list[str]:
    """Mermaid would draw two items of one label in one place."""
    seen: Counter[str] = Counter()
    distinct = []
    for label in labels:
        distinct.append(label + "\N{WORD JOINER}" * seen[label])
        seen[label] += 1
    return distinct


def _amount(value: Any) -> float:
    """A number may be text, as those of a team's facts are."""
    try:
        amount = float(value)
    except (TypeError, ValueError, OverflowError):
        amount = math.nan
    if not abs(amount) <= MAX_CHARTED:
        raise RenderError(f"{str(value)[:MAX_LABEL_CHARS]!r} is not a number that a chart can show")
    return round(amount, 6)


def _decimal(amount: float) -> str:
    """Mermaid reads no exponent."""
    return f"{amount:f}".rstrip("0").rstrip(".")


def _ids(names: Sequence[str]) -> dict[str, str]:
    return {name: f"n{number}" for number, name in enumerate(dict.fromkeys(names), 1)}


def _label(text: Any) -> str:
    words = "".join(char if char.isprintable() else " " for char in str(text)[:MAX_LABEL_CHARS]).split()
    label = " ".join(words).translate(_TWINS) or "?"
    return re.sub(r"(?i)(direction) ", "\\1\N{NO-BREAK SPACE}\N{WORD JOINER}", label)  # a command even inside quotes


def _member(text: Any, *, is_method: bool) -> str:
    """Mermaid tells a method from a field by its brackets."""
    name, _, rest = _label(text).partition("(")
    parameters, _, result = rest.rpartition(")") if ")" in rest else (rest, "", "")
    name, parameters, result = (re.sub(r"[()]", "", part).strip() for part in (name, parameters, result))
    result = result.lstrip("- " + ">:".translate(_TWINS))
    return (f"{name or '?'}({parameters}) {result}" if is_method else f"{name or '?'} {parameters}").strip()


def _share(value: float) -> str:
    """Kept off the edges, where a label would be cut."""
    return f"{0.08 + 0.84 * min(max(value, 0), SCALE) / SCALE:.2f}"


def _fenced(kind: str, lines: Sequence[str]) -> str:
    """Mermaid refuses a diagram with nothing in it."""
    return "\n".join(["```mermaid", kind, *(f"  {line}" for line in lines), "```"]) if lines else ""
