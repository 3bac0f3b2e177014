"""Values as JSON. Only built-in types are ever rebuilt, so no object can claim to equal everything."""

import collections
import decimal
import fractions
import itertools
from collections.abc import Callable, ItemsView, Iterable, KeysView, ValuesView
from typing import Any

MAX_YIELDED = 1_000_000


class Opaque:
    """Stands for an object of another type, such as a regular expression's match. It equals nothing."""

    def __init__(self, is_true: bool, kind: str) -> None:
        self._is_true, self._kind = is_true, kind

    def __bool__(self) -> bool:
        return self._is_true

    def __repr__(self) -> str:
        return f"<{self._kind}>"


_COLLECTIONS: tuple[type, ...] = (list, tuple, set, frozenset, collections.deque, bytes, bytearray)
_VIEWS: tuple[type, ...] = (KeysView, ValuesView, ItemsView)
_SPELLED: tuple[type, ...] = (complex, decimal.Decimal, fractions.Fraction)
_BUILDERS: dict[str, Callable[[Any], Any]] = {
    **{kind.__name__: kind for kind in (*_COLLECTIONS, *_SPELLED, dict)},
    "KeysView": lambda keys: dict.fromkeys(keys).keys(),
    "ValuesView": lambda values: dict(enumerate(values)).values(),
    "ItemsView": lambda pairs: dict(pairs).items(),
    "range": lambda parts: range(*parts),
    "int": lambda digits: int(digits, 16),
    "iterator": iter,
    "opaque": lambda parts: Opaque(*parts),
}


def encode(value: Any) -> Any:
    if value is None or isinstance(value, bool | float | str):
        return value
    if isinstance(value, int):  # Python refuses to print a very long one in decimal
        return value if value.bit_length() < 64 else {"int": hex(value)}
    if isinstance(value, _SPELLED):
        return {_name(value, _SPELLED): str(value)}
    if isinstance(value, dict):
        return {"dict": [encode(pair) for pair in value.items()]}
    if not isinstance(value, Iterable):
        return {"opaque": [bool(value), type(value).__name__]}
    if isinstance(value, range):
        return {"range": [encode(each) for each in (value.start, value.stop, value.step)]}
    if isinstance(value, _COLLECTIONS + _VIEWS):
        return {_name(value, _COLLECTIONS + _VIEWS): [encode(each) for each in value]}
    return {"iterator": [encode(each) for each in itertools.islice(value, MAX_YIELDED)]}


def decode(encoded: Any) -> Any:
    if not isinstance(encoded, dict):
        return encoded
    ((kind, parts),) = encoded.items()
    return _BUILDERS[kind]([decode(each) for each in parts] if isinstance(parts, list) else parts)


def _name(value: object, kinds: tuple[type, ...]) -> str:
    return next(kind.__name__ for kind in kinds if isinstance(value, kind))
