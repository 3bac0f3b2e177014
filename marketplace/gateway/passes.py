"""A sweeper's pass over work that waits for Stripe. A worker has few threads, and its runs need one of them."""

import logging
import threading
import time
from collections.abc import Callable, Iterable

MOST_FAILURES = 3
TIME_LIMIT_S = 20  # no new piece of work is begun after this

Piece = Callable[[], object]  # it fails by raising, or by returning False

logger = logging.getLogger(__name__)
_turn = threading.Lock()


def run(pieces: Iterable[Piece], *, wait_s: float = 0) -> None:
    """Does nothing if another pass is still under way in this process after `wait_s`."""
    if not _turn.acquire(timeout=wait_s):
        return
    try:
        deadline, failures = time.monotonic() + TIME_LIMIT_S, 0
        for piece in pieces:
            failures += not _has_worked(piece)
            if failures >= MOST_FAILURES or time.monotonic() >= deadline:
                break
    finally:
        _turn.release()


def _has_worked(piece: Piece) -> bool:
    try:
        return piece() is not False
    except Exception:  # one row must not hold up the others
        logger.exception("%s failed, and will be tried again.", piece)
        return False
