"""Each message is only a hint, and `sweep` does again whatever a lost one or a dead worker left undone."""

import functools
import threading
from typing import Any
from uuid import UUID

from celery import signals
from django.db.models import Q, QuerySet

from marketplace.config.celery import app
from marketplace.measurements import batches, driving, scorer, scoring
from marketplace.measurements.models import Attempt
from marketplace.runs import dispatch

_starting = threading.Lock()
_sweeping = threading.Lock()
_scorer = functools.cache(scorer.Scorer)


def advance(batch_id: str) -> None:
    driving.advance(UUID(batch_id))


def score(run_id: str) -> None:
    _offer(scoring.due().filter(Q(run=UUID(run_id)) | Q(judge=UUID(run_id))))


def sweep() -> None:
    """Many batches keep at most one of a worker's threads from its runs."""
    if _sweeping.acquire(blocking=False):
        try:
            _offer(scoring.due().order_by("run__ended_at"))
            driving.sweep()
        finally:
            _sweeping.release()


def _offer(attempts: QuerySet[Attempt]) -> None:
    for attempt_id in attempts.values_list("pk", flat=True)[: scorer.MAX_AT_ONCE]:
        with _starting:
            _scorer().offer(attempt_id)


def _stop_scoring(**_: Any) -> None:
    _scorer().shut_down()


app.task(advance, name=batches.ADVANCE_TASK)
app.task(score, name=dispatch.MEASURED_TASK)
app.add_periodic_task(3.0, app.task(sweep, name="measurements.sweep").s(), name="measurements", expires=3)
signals.worker_shutdown.connect(_stop_scoring)
