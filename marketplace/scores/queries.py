"""Who may read a score and the runs behind it: whoever may run its version."""

from uuid import UUID

from django.db.models import F, Q, QuerySet

from marketplace.accounts.models import User
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Version
from marketplace.measurements import queries as measurements
from marketplace.measurements.models import Attempt, Measurement

MAX_OF_A_VERSION = 100


def readable_by(user: User | None) -> QuerySet[Measurement]:
    """Those of unlisted teams too, so a door must ask for a name that cannot be guessed."""
    published = measurements.published_scores()
    if user is None:
        return published
    own = Q(version__listing__in=catalog.inside(user)) | Q(version__listing__owner=None, suite__owner=user)
    return published | measurements.scores().filter(own)


def of_version(user: User | None, version: Version) -> list[Measurement]:
    """Those on the store's suites come first, and then the newest. Its creator can neither choose nor hide one."""
    order = F("suite__owner").asc(nulls_first=True), F("suite__retired_at").desc(nulls_first=True), "-finished_at"
    return list(
        readable_by(user).filter(version=version).defer("version__template").order_by(*order)[:MAX_OF_A_VERSION]
    )


def replayable(score: Measurement) -> QuerySet[Attempt]:
    """A result outlives the account that paid for it, but the run's journal does not."""
    return score.attempts.filter(run__owner__is_active=True)


def behind_a_score(user: User | None, run_id: UUID) -> Attempt | None:
    """The case that this run decided, if it counts in a score that the user may read, or in a baseline beside one."""
    score = measurements.scores().filter(attempts__run=run_id).first()
    if score is None:
        return None
    alike = readable_by(user).filter(suite=score.suite_id, model=score.model)
    if not (alike if is_baseline(score) else alike.filter(pk=score.pk)).exists():
        return None
    return replayable(score).filter(run=run_id).select_related("run__version__listing").first()


def is_baseline(score: Measurement) -> bool:
    return score.version.listing.is_built_in and score.version.listing.name in measurements.BASELINES
