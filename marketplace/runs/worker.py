"""Carries many runs on one event loop. They mostly wait on a model, and hold no database connection while they do."""

import asyncio
import logging
import threading
import time
from dataclasses import dataclass, field, replace
from uuid import UUID

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction

from agents_runtime.core.current import RUN_ID
from agents_runtime.core.journal import JournalLost
from agents_runtime.core.money import format_usd
from agents_runtime.core.outcome import Status, StopReason
from agents_runtime.effects.halt import Halt
from agents_runtime.engine.order import Means
from agents_runtime.engine.run import advance
from agents_runtime.providers.connections import Connections
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from marketplace import database
from marketplace.runs import equipping, family, hiring, leases, own_keys, recording, rooms, supply, waiting
from marketplace.runs.files import StoredBlobs
from marketplace.runs.journal import LeasedJournal
from marketplace.runs.models import Run
from marketplace.runs.orders import order_of, sealed_checks_of

MAX_RUNS = 500  # any more stay in the queue, for the sweeper to offer again
CHECK_INTERVAL_S = 0.25
SHUTDOWN_TIMEOUT_S = 5

logger = logging.getLogger(__name__)


@dataclass
class _Carried:
    task: asyncio.Task[None]
    halt: Halt = field(default_factory=Halt)
    lease: leases.Lease | None = None

    def wind_down(self) -> None:
        self.halt.pause()


class Worker:
    """`offer` and `shut_down` are for Celery's threads. Everything else runs on the loop."""

    def __init__(self) -> None:
        self._runs: dict[UUID, _Carried] = {}
        self._connections = Connections()
        self._sandbox = Bubblewrap()
        self._closing = False
        self._loop = asyncio.new_event_loop()
        self._keeper = self._loop.create_task(self._keep_leases())
        threading.Thread(target=self._loop.run_forever, name="runs", daemon=True).start()

    def offer(self, run_id: UUID) -> None:
        self._loop.call_soon_threadsafe(self._take, run_id)

    def shut_down(self) -> None:
        """Leaves every run where it is, for the next worker to resume."""
        asyncio.run_coroutine_threadsafe(self._hand_back(), self._loop).result(SHUTDOWN_TIMEOUT_S)

    def _take(self, run_id: UUID) -> None:
        if run_id not in self._runs and len(self._runs) < MAX_RUNS and not self._closing:
            task = asyncio.create_task(self._carry(run_id))
            self._runs[run_id] = _Carried(task)
            task.add_done_callback(lambda _: self._runs.pop(run_id))

    async def _carry(self, run_id: UUID) -> None:
        RUN_ID.set(str(run_id))
        try:
            models = await database.call(supply.read)
            if models.state != "preparing" and (claimed := await database.call(leases.claim, run_id)):
                await self._advance(*claimed, models)
                if claimed[1].hired_by_id or claimed[1].version.team.openings:
                    await database.call(family.tend, run_id)
        except JournalLost as error:
            logger.warning("Run %s is left for another worker: %s", run_id, error)
        except Exception:
            logger.exception("Run %s is left for another worker", run_id)

    async def _advance(self, lease: leases.Lease, run: Run, models: supply.Supply) -> None:
        carried = self._runs[run.pk]
        carried.lease = lease
        if run.own_key_url:
            models = await database.call(own_keys.supply_for, run, models)
        if run.room_id:
            models = await database.call(rooms.supply_for, run, models)
        if models.state == "failed":
            await database.call(_end_for_want_of_a_model, lease, models.detail)
            return
        if run.stop_requested or await database.call(_is_taken_down, run):
            carried.halt.stop()
        order = await database.call(order_of, run)
        belongings = await database.call(equipping.belongings_of, run)
        means = Means(
            own_keys.models_for(run, models, self._connections),
            LeasedJournal(lease, carried.wind_down),
            StoredBlobs(),
            self._sandbox,
            belongings=replace(belongings, hiring=hiring.agency_of(run)),
            sealed_checks=await database.call(sealed_checks_of, run),
        )
        logger.info("A worker has taken the run.")
        while (ended := await advance(order, means, carried.halt)).status is Status.WAITING:
            if await database.call(waiting.park, lease):
                break
            carried.halt = Halt()
        logger.info("The worker has done its part: %s, for %s.", ended.stop_reason, format_usd(ended.spent_micros))

    async def _keep_leases(self) -> None:
        """Renews this worker's leases, passes on Stop, and drops the runs that have become another's."""
        renewed_at = time.monotonic()
        while not self._closing:
            await asyncio.sleep(CHECK_INTERVAL_S)
            held = {carried.lease: carried for carried in self._runs.values() if carried.lease}
            renew = time.monotonic() - renewed_at > settings.LEASE_S / 4
            try:
                stop_requests = await database.call(leases.check, held.keys(), renew=renew) if held else {}
            except DatabaseError as error:
                logger.warning("Leases could not be checked: %s", error)
                continue
            renewed_at = time.monotonic() if renew else renewed_at
            for lease, carried in held.items():
                if lease not in stop_requests:
                    carried.task.cancel()
                elif stop_requests[lease]:
                    carried.halt.stop()

    async def _hand_back(self) -> None:
        self._closing = True
        carried = list(self._runs.values())
        for each in carried:
            each.task.cancel()
        await asyncio.gather(*(each.task for each in carried), return_exceptions=True)
        await asyncio.gather(*(database.call(leases.release, each.lease) for each in carried if each.lease))
        await self._connections.aclose()


def _is_taken_down(run: Run) -> bool:
    """Taking a team down stops its runs, but cannot see one that is being launched at that moment."""
    return Run.objects.filter(pk=run.pk, version__listing__taken_down_at__isnull=False).exists()


@transaction.atomic
def _end_for_want_of_a_model(lease: leases.Lease, detail: str) -> None:
    recording.close_without_running(leases.locked(lease), StopReason.PROVIDER_DOWN, detail)
