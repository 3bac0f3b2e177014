"""Celery's side of a worker. Tasks are thin and safe to deliver twice."""

import functools
import threading
from typing import Any
from uuid import UUID

from celery import signals
from django.conf import settings

from marketplace.config import collector
from marketplace.config.celery import app
from marketplace.runs import dispatch, equipping, health, hiring, mail, waiting
from marketplace.runs.models import Run
from marketplace.runs.worker import Worker

_starting = threading.Lock()
_worker = functools.cache(Worker)


def advance(run_id: str) -> None:
    with _starting:
        _worker().offer(UUID(run_id))


def remember(run_id: str) -> None:
    equipping.remember_at_last(Run.objects.get(pk=run_id))


def sweep() -> None:
    waiting.end_overdue_waits()
    hiring.sweep()
    health.note_sweep()


def _begin(**_: Any) -> None:
    collector.calm()
    if settings.RUNS_QUEUE in app.amqp.queues.consume_from:
        with _starting:
            _worker()


def _drain(**_: Any) -> None:
    if _worker.cache_info().currsize:
        _worker().shut_down()


app.task(advance, name=dispatch.ADVANCE_TASK)
app.task(remember, name=dispatch.REMEMBER_TASK)
app.task(sweep, name="runs.sweep")
app.task(mail.notify, name="runs.notify")
signals.worker_ready.connect(_begin)
signals.worker_shutdown.connect(_drain)
