"""The one place where a result is written."""

from django.db import transaction
from django.utils import timezone

from agents_runtime.evals.attempts import Result
from marketplace.measurements.models import Attempt, Measurement

_AT_REST = {"needs_a_run": False, "busy_until": None, "setbacks": 0, "setback": ""}


@transaction.atomic
def record(attempt: Attempt, result: Result) -> None:
    """The first result stands, and any other is dropped."""
    measurement = Measurement.objects.select_for_update(no_key=True).get(pk=attempt.measurement_id)
    unscored = Attempt.objects.filter(pk=attempt.pk, run=attempt.run_id, stored_result__isnull=True)
    if not unscored.update(stored_result=result.model_dump(mode="json"), **_AT_REST):
        return
    measurement.passed += result.passed
    measurement.total += 1
    measurement.spent_micros += result.spent_micros
    if measurement.total == measurement.suite.case_count:
        measurement.finished_at = timezone.now()
    measurement.save(update_fields=["passed", "total", "spent_micros", "finished_at"])
