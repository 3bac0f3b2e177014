"""The limits on time and size within which a template is filled in."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

MAX_RENDERED_CHARS = 1_000_000
MAX_CPU_S = 0.5

_cpu_deadline: ContextVar[float] = ContextVar("cpu_deadline", default=float("inf"))


class RenderError(Exception):
    pass


@contextmanager
def timed() -> Iterator[None]:
    """Templates that are filled in within one of these share its time, since nothing else runs meanwhile."""
    deadline = _cpu_deadline.set(min(_cpu_deadline.get(), time.thread_time() + MAX_CPU_S))
    try:
        yield
    finally:
        _cpu_deadline.reset(deadline)


def require_time() -> None:
    if time.thread_time() > _cpu_deadline.get():
        raise RenderError(f"takes more than {MAX_CPU_S} s to fill in")


def bounded(pieces: Iterable[str], separator: str = "") -> str:
    kept, size = [], 0
    for piece in pieces:
        size += len(piece) + len(separator)
        if size > MAX_RENDERED_CHARS:
            raise RenderError(f"grows past {MAX_RENDERED_CHARS:,} characters")
        kept.append(piece)
    return separator.join(kept)


def metered(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        require_time()
        yield item
