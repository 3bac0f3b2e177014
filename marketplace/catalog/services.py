import hashlib
import secrets

from django.db import transaction

from agents_runtime import teams
from agents_runtime.template import Team, parse_team
from agents_runtime.template.drafting import under_each_name
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version

MAX_VERSIONS_PER_OWNER = 2_000
CHECK_DRAFTER = "check-drafter"  # it serves the launch form, and builds nothing


def save_private_team(*, owner: User, template: str) -> Version:
    """Saving a team with the name of one of the owner's own adds a version to that listing."""
    with refusals.about("template"):
        team = parse_team(template)
    with transaction.atomic():
        _lock_teams_of(owner)
        if Version.objects.filter(listing__owner=owner).count() >= MAX_VERSIONS_PER_OWNER:
            message = f"An account holds at most {MAX_VERSIONS_PER_OWNER:,} team versions."
            raise refusals.Refusal(message, field="template")
        # The suffix keeps a private name from being guessed, or from taking a public one.
        return _save(team, owner, f"{team.name}-{secrets.token_hex(4)}", Listing.Visibility.PRIVATE)


@transaction.atomic
def save_draft(*, owner: User, team: Team) -> Listing:
    """Under the first name that is free, or that already has this very text."""
    _lock_teams_of(owner)
    for name, text in under_each_name(team):
        if not (listing := owner.listings.filter(name=name).first()):
            return save_private_team(owner=owner, template=text).listing
        if listing.versions.filter(template=text).exists():
            return listing
    raise AssertionError("under_each_name raises when its names run out")


def _lock_teams_of(owner: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)


def list_built_in_teams() -> None:
    for name in teams.names():
        visibility = Listing.Visibility.UNLISTED if name == CHECK_DRAFTER else Listing.Visibility.PUBLIC
        _save(teams.built_in(name), None, name, visibility)


@transaction.atomic
def _save(team: Team, owner: User | None, new_slug: str, visibility: Listing.Visibility) -> Version:
    shown = {"title": team.label, "summary": team.summary}
    listing, _ = Listing.objects.update_or_create(  # which locks the row, so versions are numbered in turn
        owner=owner,
        name=team.name,
        defaults=shown,
        create_defaults={**shown, "slug": new_slug, "visibility": visibility},
    )
    digest = hashlib.sha256(team.text.encode()).hexdigest()
    latest = listing.versions.order_by("number").last()
    if latest and latest.digest == digest:
        return latest
    return listing.versions.create(number=latest.number + 1 if latest else 1, template=team.text, digest=digest)
