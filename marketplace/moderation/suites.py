"""The store's own suites, as the operator adds and retires them."""

from django.db import transaction

from agents_runtime.evals.suite import Suite
from marketplace.accounts.models import User
from marketplace.measurements import suites
from marketplace.measurements.models import StoredSuite
from marketplace.moderation import log, roles
from marketplace.moderation.models import Action
from marketplace.refusals import Conflict


@transaction.atomic
def add(*, operator: User | None, suite: Suite, reason: str = "") -> StoredSuite:
    """With no operator, it is the command line's doing."""
    reason = roles.authorise(operator, reason) if operator else reason
    stored = suites.add_for_the_store(suite)
    facts: log.Facts = {"cases": stored.case_count, "digest": stored.digest}
    log.record(operator, Action.Kind.ADD, f"suite {stored.slug}", reason, before={}, after=facts)
    return stored


@transaction.atomic
def retire(*, operator: User, suite: StoredSuite, reason: str = "") -> None:
    reason = roles.authorise(operator, reason)
    if suite.origin != StoredSuite.Origin.OPERATOR or suite.retired_at:
        raise Conflict("Only a suite that an operator added, and that is still offered, can be retired.")
    log.record(operator, Action.Kind.REMOVE, f"suite {suite.slug}", reason, before={}, after={})
    suites.retire(suite=suite)
