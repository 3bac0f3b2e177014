"""Carries many runs on one event loop. They mostly wait on a model, and hold no database connection while they do."""

import asyncio
import logging
import threading
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.current import OWNER_ID, RUN_ID
from agents_runtime.core.journal import JournalLost
from agents_runtime.core.money import format_usd
from agents_runtime.core.outcome import Status, StopReason
from agents_runtime.effects.halt import Halt
from agents_runtime.engine.order import Means, Order
from agents_runtime.engine.run import advance
from agents_runtime.providers.connections import Connections
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.verify.acceptance import Acceptance
from marketplace import database
from marketplace.runs import equipping, family, hiring, leases, own_keys, recording, rooms, supply, waiting
from marketplace.runs.files import StoredBlobs
from marketplace.runs.journal import LeasedJournal
from marketplace.runs.models import Run
from marketplace.runs.orders import order_of, sealed_checks_of

MAX_RUNS = 500  # any more stay in line
SPARE_RUNS = 100  # beyond those, for owners who have few here, so that nobody's crowd shuts them out
FEW_RUNS = 5
LOOK_INTERVAL_S = 1
TAKEN_AT_A_LOOK = 100
CHECK_INTERVAL_S = 0.25
HAND_BACK_TIMEOUT_S = 5

logger = logging.getLogger(__name__)


@dataclass
class _Carried:
    task: asyncio.Task[None]
    halt: Halt = field(default_factory=Halt)
    lease: leases.Lease | None = None
    owner_id: int | None = None

    def wind_down(self) -> None:
        self.halt.pause()


@dataclass(frozen=True)
class _Brief:
    order: Order
    models: supply.Supply
    belongings: Belongings
    sealed_checks: Acceptance


class Worker:
    """`offer` and `shut_down` are for Celery's threads. Everything else runs on the loop."""

    def __init__(self) -> None:
        self._runs: dict[UUID, _Carried] = {}
        self._connections = Connections()
        self._sandbox = Bubblewrap(slots=settings.SANDBOXES)
        self._closing = False
        self._loop = asyncio.new_event_loop()
        self._chores = [self._loop.create_task(chore()) for chore in (self._keep_leases, self._look_for_runs)]
        threading.Thread(target=self._loop.run_forever, name="runs", daemon=True).start()

    def offer(self, run_id: UUID) -> None:
        self._loop.call_soon_threadsafe(self._take, run_id)

    def shut_down(self) -> None:
        """Starts no more calls, lets those under way finish, and leaves each run for the next worker to resume."""
        asyncio.run_coroutine_threadsafe(self._drain(), self._loop).result(settings.DRAIN_S + HAND_BACK_TIMEOUT_S)

    def _take(self, run_id: UUID, owner_id: int | None = None, *, room: int = MAX_RUNS) -> None:
        if run_id not in self._runs and len(self._runs) < room and not self._closing:
            task = asyncio.create_task(self._carry(run_id))
            self._runs[run_id] = _Carried(task, owner_id=owner_id)
            task.add_done_callback(lambda _: self._runs.pop(run_id))

    async def _look_for_runs(self) -> None:
        """For those that found it full, and those whose message or worker was lost."""
        while True:
            await asyncio.sleep(LOOK_INTERVAL_S)
            try:
                self._take_fairly(await database.call_ahead(_runs_to_take))
            except DatabaseError as error:
                logger.warning("The runs in line could not be read: %s", error)

    def _take_fairly(self, line: list[tuple[UUID, int]]) -> None:
        here = Counter(carried.owner_id for carried in self._runs.values())
        for run_id, owner_id in line:
            self._take(run_id, owner_id, room=MAX_RUNS + (SPARE_RUNS if here[owner_id] < FEW_RUNS else 0))
            here[owner_id] += 1

    async def _carry(self, run_id: UUID) -> None:
        RUN_ID.set(str(run_id))
        try:
            if claimed := await database.call(_claim, run_id):
                await self._advance(*claimed)
                if claimed[1].hired_by_id or claimed[1].version.team.openings:
                    await database.call(family.tend, run_id)
        except JournalLost as error:
            logger.warning("Run %s is left for another worker: %s", run_id, error)
        except Exception:
            logger.exception("Run %s is left for another worker", run_id)

    async def _advance(self, lease: leases.Lease, run: Run, models: supply.Supply) -> None:
        carried = self._runs[run.pk]
        carried.lease, carried.owner_id = lease, run.owner_id
        OWNER_ID.set(run.owner_id)
        if not (brief := await database.call(_brief, lease, run, models)):
            return
        if run.stop_requested or run.version.listing.taken_down_at:  # a takedown cannot see a launch that is under way
            carried.halt.stop()
        means = Means(
            own_keys.models_for(run, brief.models, self._connections),
            LeasedJournal(lease, carried.wind_down),
            StoredBlobs(),
            self._sandbox,
            belongings=brief.belongings,
            sealed_checks=brief.sealed_checks,
        )
        logger.info("A worker has taken the run.")
        while (ended := await advance(brief.order, means, carried.halt)).status is Status.WAITING:
            if self._closing:
                await database.call(leases.release, lease)
                break
            if await database.call(waiting.park, lease):
                break
            carried.halt = Halt()
            if self._closing:
                carried.wind_down()
        logger.info("The worker has done its part: %s, for %s.", ended.stop_reason, format_usd(ended.spent_micros))

    async def _keep_leases(self) -> None:
        """Renews this worker's leases, passes on Stop, and drops the runs that have become another's."""
        renewed_at = time.monotonic()
        while True:
            await asyncio.sleep(CHECK_INTERVAL_S)
            held = {carried.lease: carried for carried in self._runs.values() if carried.lease}
            renew = time.monotonic() - renewed_at > settings.LEASE_S / 4
            try:
                stop_requests = await database.call_ahead(partial(leases.check, held, renew=renew)) if held else {}
            except DatabaseError as error:
                logger.warning("Leases could not be checked: %s", error)
                continue
            renewed_at = time.monotonic() if renew else renewed_at
            for lease, carried in held.items():
                if lease not in stop_requests:
                    carried.task.cancel()
                elif stop_requests[lease]:
                    carried.halt.stop()

    async def _drain(self) -> None:
        self._closing = True
        for each in (carried := list(self._runs.values())):
            each.wind_down()
        logger.info("The worker is draining. Runs: %d.", len(carried))
        if carried:
            await asyncio.wait([each.task for each in carried], timeout=settings.DRAIN_S)
        cut_short = list(self._runs.values())
        for task in (*self._chores, *(each.task for each in cut_short)):
            task.cancel()
        await asyncio.gather(*(each.task for each in cut_short), return_exceptions=True)
        await asyncio.gather(*(database.call(leases.release, each.lease) for each in cut_short if each.lease))
        await self._connections.aclose()


def _runs_to_take() -> list[tuple[UUID, int]]:
    line = leases.next_in_line(TAKEN_AT_A_LOOK)
    return line if line and supply.read().state != "preparing" else []


def _claim(run_id: UUID) -> tuple[leases.Lease, Run, supply.Supply] | None:
    models = supply.read()
    return (*claimed, models) if models.state != "preparing" and (claimed := leases.claim(run_id)) else None


def _brief(lease: leases.Lease, run: Run, models: supply.Supply) -> _Brief | None:
    """None if the run has been ended instead."""
    if run.own_key_url:
        models = own_keys.supply_for(run, models)
    if run.room_id:
        models = rooms.supply_for(run, models)
    if models.state == "failed":
        _end_for_want_of_a_model(lease, models.detail)
        return None
    belongings = replace(equipping.belongings_of(run), hiring=hiring.agency_of(run))
    return _Brief(order_of(run), models, belongings, sealed_checks_of(run))


@transaction.atomic
def _end_for_want_of_a_model(lease: leases.Lease, detail: str) -> None:
    recording.close_without_running(leases.locked(lease), StopReason.PROVIDER_DOWN, detail)
