"""Improvements in the store, on the sums of `improving`."""

from agents_runtime.evals import reading
from marketplace.improvements import driving, services
from marketplace.measurements import suites
from marketplace.runs.models import Run
from marketplace.studio import drafts
from tests.support.carrying import carried
from tests.support.improving import TEAM, suite_text
from tests.support.measuring import worked


def sums():
    return suites.add_for_the_store(reading.parse_suite(f"# YAML\n{suite_text(8)}".encode(), source="sums.yaml"))


def improvement_of(owner, text=TEAM, *, cap_micros=200_000, **origin):
    draft = drafts.create(owner=owner, text=text, **origin)
    return services.start(draft=draft, revision=1, suite=sums(), sizes=services.Sizes(), cap_micros=cap_micros)


def advanced(improvement, tasks=20):
    """Does what the workers would for so many tasks, or until it rests. Returns it afresh."""
    for _ in range(tasks):
        if improvement.tasks.filter(spent_micros=None).exists():
            worked()
            for run in Run.objects.filter(ended_at=None):
                carried(run)
            driving.sweep()
    return type(improvement).objects.get(pk=improvement.pk)
