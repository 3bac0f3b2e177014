"""Trying a draft out. Each trial names a revision, so it is of the text that its creator is looking at."""

import secrets
import threading
from collections.abc import Mapping

from django.db import transaction

from agents_runtime.engine import dry_run as engine
from agents_runtime.template import Team
from marketplace import refusals
from marketplace.catalog import services as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.studio import drafts
from marketplace.studio.models import Draft
from marketplace.studio.reading import read

MAX_DRY_RUNS_AT_ONCE = 2  # in each web process, whose processor they share with every page
DRY_RUN_WAIT_S = 5

_dry_runs = threading.BoundedSemaphore(MAX_DRY_RUNS_AT_ONCE)


def team_in(draft: Draft, *, revision: int) -> Team:
    if draft.revision != revision:
        raise drafts.Clash(draft)
    reading = read(draft.text)
    if reading.team is None:
        first = reading.problems[0]
        raise refusals.Refusal(
            f"Correct the draft first. Line {first.line}: {first.field}: {first.message}", field="text"
        )
    return reading.team


def dry_run(*, team: Team, goal: str, inputs: Mapping[str, str]) -> engine.DryRun:
    """Free: it calls no model, and stores nothing."""
    if not _dry_runs.acquire(timeout=DRY_RUN_WAIT_S):
        raise refusals.Conflict("The store is busy with other dry runs. Try again in a moment.")
    try:
        with refusals.about(None):
            return engine.dry_run(team, goal, inputs)
    finally:
        _dry_runs.release()


@transaction.atomic
def version_to_test(*, draft: Draft, revision: int) -> Version:
    """Of the draft's hidden listing, so that a test run is launched, capped and granted as a buyer's is."""
    catalog.require_room(draft.owner)
    draft = drafts.locked(draft)
    team = team_in(draft, revision=revision)
    if draft.scratch is None:
        draft.scratch = Listing.objects.create(
            owner=draft.owner,
            name=f"draft {draft.pk}",  # no team's name has a space
            slug=f"test-{secrets.token_hex(8)}",
            visibility=Listing.Visibility.PRIVATE,
            is_scratch=True,
        )
        draft.save(update_fields=["scratch"])
    return catalog.add_version(draft.scratch, team)
