"""Keeps work that needs the processor from taking all of a web process's database connections."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from marketplace.accounts.models import User
from marketplace.refusals import TooMany


class Busy(TooMany):
    code = "busy"


class Turns:
    """Nobody waits for one, since a request that waits holds its connection too."""

    def __init__(self, what: str, *, each: int, in_all: int) -> None:
        self._what, self._each, self._in_all = what, each, in_all
        self._holders: list[int] = []
        self._lock = threading.Lock()

    @contextmanager
    def taken_by(self, user: User) -> Iterator[None]:
        with self._lock:
            if self._holders.count(user.pk) >= self._each or len(self._holders) >= self._in_all:
                raise Busy(f"The store is busy with other {self._what}. Try again in a moment.")
            self._holders.append(user.pk)
        try:
            yield
        finally:
            with self._lock:
                self._holders.remove(user.pk)


READINGS = Turns("drafts", each=2, in_all=5)  # saves, trials and imports
DRY_RUNS = Turns("dry runs", each=1, in_all=2)
