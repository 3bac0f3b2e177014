"""Trying a draft out. Each trial names a revision, so it is of the text that its creator is looking at."""

import secrets
from collections.abc import Mapping

from django.db import transaction

from agents_runtime.engine import dry_run as engine
from agents_runtime.template import Team
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.catalog import services as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.studio import drafts, turns
from marketplace.studio.models import Draft
from marketplace.studio.reading import read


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


def dry_run(*, user: User, team: Team, goal: str, inputs: Mapping[str, str]) -> engine.DryRun:
    """Free: it calls no model, and stores nothing."""
    with turns.DRY_RUNS.taken_by(user), refusals.about(None):
        return engine.dry_run(team, goal, inputs)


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
