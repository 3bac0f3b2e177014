"""Tells the workers about a run. The message only saves time: PostgreSQL holds the truth, and they look there too."""

import logging
from uuid import UUID

from kombu.exceptions import OperationalError

from marketplace.config.celery import app

ADVANCE_TASK = "runs.advance"
SEAL_PASSED_TASK = "runs.seal_passed"  # for the app that sealed the checks
MEASURED_TASK = "runs.measured"  # for the app that scores it
REMEMBER_TASK = "runs.remember"  # no sweeper repeats it: if it is lost, a team does without one run's memories
MESSAGE_LIFE_S = 60

logger = logging.getLogger(__name__)


def enqueue(run_id: UUID, task: str = ADVANCE_TASK) -> None:
    try:
        app.send_task(task, [str(run_id)], expires=MESSAGE_LIFE_S, ignore_result=True)
    except OperationalError:
        logger.warning("The broker is down, so run %s waits until a worker looks", run_id)
