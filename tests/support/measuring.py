"""Stored suites, finished results that cost no run, and batches worked through in the test's own process."""

import asyncio
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import pytest
from asgiref.sync import async_to_sync
from django.test import override_settings

from agents_runtime.evals import reading
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.marks import Mark
from agents_runtime.providers.connections import Connections
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from marketplace.catalog.queries import latest_version
from marketplace.measurements import batches, driving, queries, results, scoring, suites
from marketplace.runs import leases, supply
from marketplace.runs.worker import Worker, _Carried
from tests.support.memory import on_this_thread
from tests.support.suites import as_human_eval


def stored_suite(factors=(2, 3, 4), *, owner=None, **changes):
    """The cases are `Own/2` and so on, which `suites.solving` answers. `changes` are keys of the suite."""
    suite = reading.parse_suite(as_human_eval(factors), source="own.jsonl")
    suite = suite.model_copy(update={"case_cap": "0.05", **changes})
    return suites.add_own(owner=owner, suite=suite) if owner else suites.add_for_the_store(suite)


def measured(version, suite, passes, *, each_micros=1_000, model=None, run=None):
    """A finished measurement whose first `passes` cases passed. `version` may name a built-in team.

    `run` is called for each case, to make the run behind its result.
    """
    version = latest_version(user=None, slug=version) if isinstance(version, str) else version
    measurement = batches.open_measurement(version, suite, model or queries.current_model(), suite.case_cap_micros)
    for attempt in measurement.attempts.all():
        if run:
            attempt.run = run()
            attempt.save()
        mark = Mark.PASSED if attempt.position <= passes else Mark.WRONG_RESULT
        results.record(attempt, Result(case=attempt.case, mark=mark, spent_micros=each_micros, calls=1, seconds=1))
    measurement.refresh_from_db()
    return measurement


class _InlineWorker(Worker):
    """The real worker's way with a run, without its thread."""

    def __init__(self):
        self._runs, self._connections, self._sandbox = {}, Connections(), Bubblewrap()
        self._closing = False

    async def carry(self, lease, run, models):
        self._runs[run.pk] = _Carried(asyncio.current_task())
        await self._advance(lease, run, models)
        await self._connections.aclose()


@contextmanager
def _in_this_transaction():
    layers = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    with pytest.MonkeyPatch.context() as patch, override_settings(CHANNEL_LAYERS=layers):
        on_this_thread(patch)
        yield


def carry_runs():
    """Takes each measured run that is queued to its end. Returns how many there were."""
    queued = list(leases.unheld().filter(room__isnull=False).order_by("created_at").values_list("pk", flat=True))
    with _in_this_transaction():
        for run_id in queued:
            async_to_sync(_InlineWorker().carry)(*leases.claim(run_id), supply.read())
    return len(queued)


def score_attempts():
    """Scores those whose runs have ended, which may start more runs. Returns how many there were."""
    due = list(scoring.due().values_list("pk", flat=True))
    with _in_this_transaction():
        for attempt_id in due:
            async_to_sync(scoring.score)(attempt_id, Bubblewrap())
    return len(due)


def worked(batch=None):
    """Does all that the workers would for every batch, on the `model` fixture and without their rests."""
    with mock.patch.object(scoring, "REST", timedelta()):
        driving.sweep()
        while carry_runs() + score_attempts():
            driving.sweep()
    if batch:
        batch.refresh_from_db()
    return batch
