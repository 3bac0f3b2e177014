"""Bounds the work of checking one file. It is counted, not timed, so a file that passes once always will."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal

MAX_SYMBOLS = 30_000
MAX_HINTS = 200

# A stranger's file is held to the limits on symbols and on expanded characters; for the others, its size bounds the
# work. A vetted one has passed every check before, so the costly ones are skipped.
Trust = Literal["stranger", "own", "vetted"]


class TooMuchEffort(Exception):
    """Not a ValueError, so that it ends the whole check."""

    def __init__(self, culprit: object) -> None:
        super().__init__(
            f"brings the file's steps, templates and schemas to more than {MAX_SYMBOLS:,} symbols. Shorten it."
        )
        self.culprit = culprit


@dataclass
class _Account:
    symbols: int = 0
    hints: int = 0
    seen: set[str] = field(default_factory=set)


_account: ContextVar[_Account | None] = ContextVar("account", default=None)
_trust: ContextVar[Trust] = ContextVar("trust", default="stranger")


@contextmanager
def trusting(trust: Trust) -> Iterator[None]:
    token = _trust.set(trust)
    try:
        yield
    finally:
        _trust.reset(token)


def is_limited() -> bool:
    return _trust.get() == "stranger"


def is_vetted() -> bool:
    return _trust.get() == "vetted"


@contextmanager
def counted() -> Iterator[None]:
    token = _account.set(_Account())
    try:
        yield
    finally:
        _account.reset(token)


def spend(symbols: int, *, on: object) -> None:
    """The same text is paid for once, since what was found out about it is cached."""
    account = _account.get()
    if account is None or (isinstance(on, str) and on in account.seen):
        return
    if isinstance(on, str):
        account.seen.add(on)
    account.symbols += symbols
    if account.symbols > MAX_SYMBOLS and is_limited():
        raise TooMuchEffort(on)


def may_hint() -> bool:
    """Only the first problems are shown, so the later ones need no "did you mean"."""
    if account := _account.get():
        account.hints += 1
    return account is None or account.hints <= MAX_HINTS
