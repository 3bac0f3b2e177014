"""The leased servers of this process: one for a run, and a limited number for a user and in all."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings

from agents_runtime.core.events import FileRef
from agents_runtime.sandbox.lease import Busy, Ending, Lease, LeaseLimits
from marketplace.previews.deliveries import Delivery

PER_USER = 3
PER_PROCESS = 16
ENDINGS_KEPT = 200


@dataclass(frozen=True)
class Server:
    owner_id: int
    manifest: Mapping[str, FileRef]
    lease: Lease


_servers: dict[UUID, Server] = {}  # oldest first
_alive: list[Lease] = []  # with those that were told to end, until they have
_lock = threading.Lock()


def limits() -> LeaseLimits:
    return LeaseLimits(idle_s=settings.PREVIEW_IDLE_S)


def latest(run_id: UUID) -> Server | None:
    return _servers.get(run_id)


def lease_for(delivery: Delivery) -> Lease:
    """Starts one if need be. One that ended by a fault is returned as it is, until `reset` or a change of files."""
    assert delivery.shape
    with _lock:
        server = _servers.get(delivery.run_id)
        if server is None or _is_spent(server, delivery):
            _make_room(delivery.owner_id)
            lease = Lease(delivery.shape.argv, delivery.files, limits())
            _alive.append(lease)
            _servers.pop(delivery.run_id, None)
            server = _servers[delivery.run_id] = Server(delivery.owner_id, delivery.files.manifest, lease)
        return server.lease


def reset(run_id: UUID) -> None:
    """Ends the run's server, so that the next request starts a fresh one."""
    with _lock:
        if server := _servers.pop(run_id, None):
            server.lease.end(Ending("It was restarted."))


def _is_spent(server: Server, delivery: Delivery) -> bool:
    ending = server.lease.ending
    return ending is not None and (not ending.is_fault or server.manifest != delivery.files.manifest)


def _make_room(owner_id: int) -> None:
    _alive[:] = [lease for lease in _alive if not lease.is_gone]
    if len(_alive) >= PER_PROCESS:
        raise Busy(f"The store is already running {PER_PROCESS} servers.")
    theirs = [each.lease for each in _servers.values() if each.owner_id == owner_id and each.lease.ending is None]
    if len(theirs) >= PER_USER:
        least_used = min(theirs, key=lambda lease: lease.used_at)
        least_used.end(Ending(f"It made way for another: you can run {PER_USER} servers at once."))
    for run_id in [run_id for run_id, server in _servers.items() if server.lease.ending][:-ENDINGS_KEPT]:
        del _servers[run_id]
