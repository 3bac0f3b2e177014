"""Whether the store can take runs."""

from contextlib import suppress

from django.core.cache import cache
from django.db import Error as DatabaseError
from redis import RedisError

from marketplace.runs import supply
from marketplace.runs.models import Run

SWEEP_FRESH_S = 15
_KEY = "last-sweep"


def note_sweep() -> None:
    """A finished sweep has been through the scheduler, the broker, a worker and the database."""
    cache.set(_KEY, True, SWEEP_FRESH_S)


def report() -> tuple[bool, dict[str, str]]:
    parts = {"database": "down", "broker": "down", "worker": "down", "model": "down"}
    with suppress(DatabaseError):
        Run.objects.exists()
        parts |= {"database": "ready", "model": supply.current().state}
    with suppress(RedisError):
        parts["worker"] = "ready" if cache.get(_KEY) else "down"
        parts["broker"] = "ready"
    return not {"down", "failed"} & set(parts.values()), parts
