"""The embedded Valkey. It saves nothing to disk, since everything that matters is in PostgreSQL."""

import redis

from agents_runtime import programs
from agents_runtime.core.errors import Unavailable
from marketplace.stack.layout import Layout
from marketplace.stack.supervisor import Service, Supervisor

VALKEY = programs.Bundle("valkey", ("valkey-server 9.*",))


def start(layout: Layout, supervisor: Supervisor) -> None:
    options = {
        "port": "0",
        "unixsocket": str(layout.broker_socket),
        "save": "",
        "maxmemory": "512mb",
        "maxmemory-policy": "noeviction",  # evicting Celery's keys would break the broker
    }
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    supervisor.start(Service("valkey", [programs.find("valkey-server", VALKEY), *flags], is_foundation=True))
    supervisor.wait_until(lambda: _fault(layout.redis_url) is None, what="Valkey")


def require_reachable(url: str) -> None:
    if fault := _fault(url):
        raise Unavailable(f"REDIS_URL cannot be used ({fault}). Correct it, or unset it to use the embedded one.")


def _fault(url: str) -> str | None:
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=2, socket_timeout=2, retry=None) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        return str(error)
    return None
