"""Adding and retiring suites."""

import secrets

from django.contrib.humanize.templatetags.humanize import ordinal
from django.db import transaction
from django.utils import timezone

from agents_runtime.evals import reading
from agents_runtime.evals.suite import MAX_CASES, Suite
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.measurements.models import StoredSuite, SuiteText
from marketplace.refusals import Conflict, Refusal

MAX_SUITES_PER_CREATOR = 20


def thinned(suite: Suite, every: int) -> Suite:
    """The first case and each `every`th after it, under a name that keeps its scores apart from the whole suite's."""
    if not 1 <= every <= MAX_CASES:
        raise Refusal(f"Take every Nth case, with N from 1 to {MAX_CASES:,}.", field="every")
    if every == 1:
        return suite
    names = {"name": f"{suite.name[:48]}-every-{every}", "title": f"{suite.label[:60]}, every {ordinal(every)}"}
    return suite.sample(every=every).model_copy(update=names)


@transaction.atomic
def add_for_the_store(suite: Suite) -> StoredSuite:
    """The operator's. Adding a retired suite again brings it back."""
    return _keep(suite, StoredSuite.Origin.OPERATOR, None)


@transaction.atomic
def add_own(*, owner: User, suite: Suite) -> StoredSuite:
    accounts.lock(owner)
    standing.require_unsuspended(owner)
    if owner.suites.exclude(digest=suite.digest).count() >= MAX_SUITES_PER_CREATOR:
        raise Conflict(f"An account holds at most {MAX_SUITES_PER_CREATOR} suites.")
    return _keep(suite, StoredSuite.Origin.CREATOR, owner)


@transaction.atomic
def store_built_in_suites() -> None:
    """Those of an earlier release are retired."""
    shipped = [reading.built_in(name) for name in reading.built_in_names()]
    kept = [_keep(suite, StoredSuite.Origin.BUILT_IN, None).pk for suite in shipped]
    earlier = StoredSuite.objects.filter(origin=StoredSuite.Origin.BUILT_IN, retired_at=None).exclude(pk__in=kept)
    earlier.update(retired_at=timezone.now())


@transaction.atomic
def retire(*, suite: StoredSuite) -> None:
    """Its scores stay. One that nothing was measured on is deleted."""
    if not StoredSuite.objects.select_for_update().filter(pk=suite.pk, retired_at=None).first():
        return
    if suite.measurements.exists():
        StoredSuite.objects.filter(pk=suite.pk).update(retired_at=timezone.now())
    else:
        StoredSuite.objects.filter(pk=suite.pk).delete()


def _keep(suite: Suite, origin: StoredSuite.Origin, owner: User | None) -> StoredSuite:
    digest = suite.digest
    about = {
        "slug": f"{suite.name}-{secrets.token_hex(6) if owner else digest[:8]}",
        "origin": origin,
        "name": suite.name,
        "title": suite.label,
        "summary": suite.summary,
        "case_count": len(suite.cases),
        "case_cap_micros": suite.case_cap_micros,
        "judge_cap_micros": max(case.judge_cap_micros for case in suite.cases),
    }
    stored, is_new = StoredSuite.objects.get_or_create(digest=digest, owner=owner, defaults=about)
    if is_new:
        SuiteText.objects.create(suite=stored, json=suite.model_dump_json(exclude_defaults=True))
    elif stored.retired_at:
        stored.retired_at = None
        stored.save(update_fields=["retired_at"])
    return stored
