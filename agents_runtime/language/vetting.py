"""Reading again a text that has passed every check, without the costly ones: templates are read when first used."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

is_vetted: ContextVar[bool] = ContextVar("is_vetted", default=False)


@contextmanager
def vetted() -> Iterator[None]:
    token = is_vetted.set(True)
    try:
        yield
    finally:
        is_vetted.reset(token)
