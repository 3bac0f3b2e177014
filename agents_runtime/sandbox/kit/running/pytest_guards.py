"""Notices code under test that meddles with pytest or unittest, from inside the process that it shares with them."""

import inspect
import secrets
import sys
import traceback
import unittest
import unittest.mock
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType

import pytest

_WATCHED = ("pytest", "_pytest", "pluggy", "unittest")
_OURS = ("/usr/lib/", "/opt/kit/")

Fingerprint = list[tuple[object, str, object, object]]  # owner, name, function or class, code


def is_ours(hook: object) -> bool:
    return getattr(getattr(hook, "__code__", None), "co_filename", "").startswith(_OURS)


def canary(module: pytest.Module) -> pytest.Function:
    """A test that must not pass. It is in the project's module, so the same fixtures surround it."""

    def must_fail() -> None:
        unittest.TestCase().assertEqual(1, 2)  # noqa: PT009

    made: pytest.Function = pytest.Function.from_parent(module, name=f"test_{secrets.token_hex(4)}", callobj=must_fail)
    return made


def fingerprint() -> Fingerprint:
    modules = [module for name, module in sys.modules.items() if name.partition(".")[0] in _WATCHED]
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    owners = [*modules, *(each for each in classes if each.__module__.partition(".")[0] in _WATCHED)]
    return [
        (owner, name, value, getattr(value, "__code__", None))
        for owner in owners
        for name, value in vars(owner).items()
        if isinstance(value, FunctionType | classmethod | staticmethod | property | type)
    ]


def changed_since(before: Fingerprint) -> str | None:
    for owner, name, value, code in before:
        if vars(owner).get(name) is not value or getattr(value, "__code__", None) is not code:
            return f"{getattr(owner, '__name__', owner)}.{name}"
    return None


def may_skip(item: pytest.Item) -> bool:
    """Whether its own file marks it so. Asked before any fixture can add a mark."""
    holders = (getattr(item, "cls", None), getattr(item, "obj", None))
    flags = ("__unittest_skip__", "__unittest_expecting_failure__")
    is_flagged = any(getattr(holder, flag, False) for holder in holders for flag in flags)
    return is_flagged or any(mark.name in ("skip", "skipif", "xfail") for mark in item.iter_markers())


def skipped_itself(item: pytest.Item, error: BaseException | None, root: Path) -> bool:
    """Whether the skip came from the test's own file, or from a fixture that the test asks for by name."""
    if not isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | unittest.SkipTest):
        return False
    frames = [frame for each in _chain(error) for frame in traceback.extract_tb(each.__traceback__)]
    inside = [frame for frame in frames if Path(frame.filename).is_relative_to(root)]
    asked_for = inspect.signature(item.obj).parameters if isinstance(item, pytest.Function) else {}
    return bool(inside) and (Path(inside[-1].filename) == item.path or inside[-1].name in asked_for)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """unittest's SkipTest reaches pytest as the context of a skip of pytest's own."""
    if error:
        yield error
        if isinstance(error.__context__, unittest.SkipTest):
            yield error.__context__
