"""Adding and retiring suites."""

import secrets

from django.db import transaction
from django.utils import timezone

from agents_runtime.evals import reading
from agents_runtime.evals.suite import Suite
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.measurements.models import StoredSuite, SuiteText
from marketplace.refusals import Conflict

MAX_SUITES_PER_CREATOR = 20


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
    }
    stored, is_new = StoredSuite.objects.get_or_create(digest=digest, owner=owner, defaults=about)
    if is_new:
        SuiteText.objects.create(suite=stored, json=suite.model_dump_json(exclude_defaults=True))
    elif stored.retired_at:
        stored.retired_at = None
        stored.save(update_fields=["retired_at"])
    return stored
