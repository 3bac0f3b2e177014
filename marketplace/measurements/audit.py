"""Checks that no batch passed its cap, and that each score is the sum of its results."""

from collections.abc import Iterator

from django.db.models import Q

from marketplace.measurements import queries
from marketplace.measurements.models import Batch, Measurement
from marketplace.runs.models import Run


def faults() -> Iterator[str]:
    for batch in Batch.objects.iterator():
        spend = queries.spend(batch)
        if spend.most_micros > batch.cap_micros:
            yield f"{batch} has spent and held {spend.most_micros} micros, and its cap is {batch.cap_micros}."
        if batch.ended_at and spend.held_micros:
            yield f"{batch} has ended, and still holds {spend.held_micros} micros."
    for run in Run.objects.filter(Q(fee_micros__gt=0) | ~Q(own_key_url=""), room__isnull=False):
        yield f"{run} is measured, and has a fee or its owner's key."
    for measurement in Measurement.objects.iterator():
        results = queries.results(measurement)
        summed = sum(each.passed for each in results), len(results), sum(each.spent_micros for each in results)
        if (shown := (measurement.passed, measurement.total, measurement.spent_micros)) != summed:
            yield f"Measurement {measurement.pk} shows {shown} (passes, cases, micros), and its results {summed}."
