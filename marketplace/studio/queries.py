from django.db.models import Exists, OuterRef, QuerySet, Subquery

from marketplace.accounts.models import User
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.runs import queries as runs
from marketplace.runs.models import Run
from marketplace.studio.models import Draft

RECENT_TEST_RUNS = 5


def drafts_of(user: User) -> QuerySet[Draft]:
    """Every door starts here, so someone else's draft is the same as none."""
    return user.drafts.order_by("-saved_at", "pk")


def listed_drafts(user: User) -> QuerySet[Draft]:
    """Each with `is_published`: whether a version of its team has this very text."""
    same = Version.objects.filter(listing=OuterRef("listing"), template=OuterRef("text"))
    return drafts_of(user).annotate(is_published=Exists(same)).select_related("listing").defer("text", "note")


def teams_of(user: User) -> QuerySet[Listing]:
    """Each with the `newest_number`, `newest_state` and `newest_withdrawn_at` of its newest version."""
    newest = Version.objects.filter(listing=OuterRef("pk")).order_by("-number")[:1]
    facts = {f"newest_{name}": Subquery(newest.values(name)) for name in ("number", "state", "withdrawn_at")}
    teams = catalog.edited_by(user).filter(is_scratch=False).annotate(**facts)
    return teams.select_related("organisation").order_by("-pk")


def recent_test_runs(draft: Draft) -> list[Run]:
    if draft.scratch_id is None:
        return []
    return list(runs.runs_of(draft.owner).filter(version__listing=draft.scratch_id)[:RECENT_TEST_RUNS])


def overtaken_by(draft: Draft) -> Version | None:
    """A version that was saved from somewhere else since this draft was last changed."""
    newest = draft.listing.versions.order_by("number").last() if draft.listing else None
    return newest if newest and newest.created_at > draft.saved_at and newest.template != draft.text else None
