"""Takes a stored run to its end with the real engine and sandbox, in this process and without a worker."""

import asyncio

from django.db import transaction

from agents_runtime.engine.order import Means, Order
from agents_runtime.engine.run import advance
from agents_runtime.providers.connections import Connections
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.testing.memory import MemoryJournal
from marketplace.catalog.services import save_private_team
from marketplace.runs import leases, queries, recording, services, supply
from marketplace.runs.files import StoredBlobs
from marketplace.runs.orders import sealed_checks_of


def carried(run, **means):
    lease, run = leases.claim(run.pk)
    before = queries.entries(run)
    journal, order = MemoryJournal(before), Order.from_opening(before[0], run.version.team)
    means["sealed_checks"] = sealed_checks_of(run)
    endpoints = supply.current().endpoints

    async def work():
        connections = Connections()
        await advance(order, Means(connections.models(endpoints), journal, StoredBlobs(), Bubblewrap(), **means))
        await connections.aclose()

    asyncio.run(work())
    with transaction.atomic():
        recording.append(leases.locked(lease), journal.entries[len(before) :])
    run.refresh_from_db()
    return run


def run_of(user, template):
    version = save_private_team(owner=user, template=template)
    return carried(services.launch(user=user, version=version, goal="a goal", cap_micros=300_000))
