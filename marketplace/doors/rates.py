"""How often a program may knock. One count covers every door and every web process."""

import functools
import math
import time

from django.conf import settings
from django.core.cache import BaseCache, caches
from redis import RedisError

from marketplace.accounts.models import User
from marketplace.refusals import TooMany

WINDOW_S = 60
VISITORS_SHARE = 5  # an address with no token gets a fifth of an account's requests
TRIGGERS_SHARE = 50


def count_request_of(user: User) -> None:
    _count(f"user:{user.pk}", settings.RATE_LIMIT, "An account")


def count_request_from(address: str) -> None:
    _count(f"address:{address}", settings.RATE_LIMIT // VISITORS_SHARE, "An address with no token")


def count_delivery_to(trigger_id: object) -> None:
    _count(f"trigger:{trigger_id}", settings.RATE_LIMIT // TRIGGERS_SHARE, "A trigger")


def _count(whose: str, most: int, called: str) -> None:
    most, (window, elapsed_s) = max(most, 1), divmod(time.time(), WINDOW_S)
    key = f"rate:{whose}:{window:.0f}"
    try:
        count = 1 if _counters().add(key, 1, 2 * WINDOW_S) else _counters().incr(key)
    except (RedisError, ValueError):  # the broker is down or has been flushed, which is no reason to refuse anybody
        return
    if count > most:
        wait_s = math.ceil(WINDOW_S - elapsed_s)
        raise TooMany(f"{called} gets {most:,} requests a minute. Try again in {wait_s} s.", retry_after_s=wait_s)


@functools.cache
def _counters() -> BaseCache:
    """Django's own would connect afresh for each request."""
    return caches.create_connection("default")
