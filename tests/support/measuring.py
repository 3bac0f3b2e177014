"""Stored suites, and finished results that cost no run."""

from agents_runtime.evals import reading
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.marks import Mark
from marketplace.catalog.queries import latest_version
from marketplace.measurements import batches, queries, results, suites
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
