import hashlib
import secrets

from django.db import transaction
from django.utils import timezone

from agents_runtime import teams
from agents_runtime.template import Team, parse_team
from agents_runtime.template.drafting import under_each_name
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.catalog import queries, shelf
from marketplace.catalog.models import Listing, Version
from marketplace.organisations import queries as organisations
from marketplace.organisations.models import Organisation

MAX_VERSIONS_PER_OWNER = 2_000
CHECK_DRAFTER = "check-drafter"  # it serves the launch form, and builds nothing


def save_private_team(
    *, owner: User, template: str, organisation: Organisation | None = None, notes: str = ""
) -> Version:
    """Saving a team with the name of one of the owner's own adds a version to that listing, which no stranger sees."""
    with refusals.about("template"):
        team = parse_team(template)
    with transaction.atomic():
        require_room(owner)
        listing, _ = listing_named(team.name, owner=owner, organisation=organisation)
        return add_version(listing, team, notes=notes)


def require_room(owner: User) -> None:
    """For one more version. It locks the owner's teams until the transaction ends."""
    _lock_teams_of(owner)
    versions = Version.objects.filter(listing__owner=owner)
    tested = versions.filter(listing__is_scratch=True, runs__isnull=False)  # each is kept for a run, as its journal is
    if versions.exclude(pk__in=tested).count() >= MAX_VERSIONS_PER_OWNER:
        message = f"An account holds at most {MAX_VERSIONS_PER_OWNER:,} team versions."
        raise refusals.Refusal(message, field="template")


def listing_named(name: str, *, owner: User, organisation: Organisation | None) -> tuple[Listing, bool]:
    """And whether it is new. A new one is private, and needs a version before the transaction ends."""
    if organisation and not organisations.joined_by(owner).filter(pk=organisation.pk).exists():
        raise refusals.Forbidden("You are not a member of that organisation.", field="organisation")
    place = {"organisation": organisation} if organisation else {"owner": owner, "organisation": None}
    # The suffix keeps a private name from being guessed, or from taking a built-in one.
    new = {"owner": owner, "slug": f"{name}-{secrets.token_hex(4)}", "visibility": Listing.Visibility.PRIVATE}
    listing, is_new = Listing.objects.get_or_create(**place, name=name, defaults=new)
    if not queries.edited_by(owner).filter(pk=listing.pk).exists():
        raise refusals.Conflict(f"Another member has a team named {name}. Choose another name.", field="template")
    return listing, is_new


@transaction.atomic
def save_draft(*, owner: User, team: Team) -> Listing:
    """Under the first name that is free, or that already has this very text."""
    _lock_teams_of(owner)
    for name, text in under_each_name(team):
        if not (listing := owner.listings.filter(name=name, organisation=None).first()):
            return save_private_team(owner=owner, template=text).listing
        if listing.versions.filter(template=text).exists():
            return listing
    raise AssertionError("under_each_name raises when its names run out")


def _lock_teams_of(owner: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)


@transaction.atomic
def list_built_in_teams() -> None:
    listed = set(Listing.objects.filter(owner=None).values_list("offered__digest", flat=True))
    for name in (name for name in teams.names() if _digest(teams.built_in(name)) not in listed):
        visibility = Listing.Visibility.UNLISTED if name == CHECK_DRAFTER else Listing.Visibility.PUBLIC
        new = {"slug": name, "visibility": visibility}
        listing, _ = Listing.objects.get_or_create(owner=None, name=name, defaults=new)
        add_version(listing, teams.built_in(name))


@transaction.atomic
def add_version(listing: Listing, team: Team, *, notes: str = "") -> Version:
    """The latest version is returned as it is if it has this very text and these notes, unless it was withdrawn."""
    Listing.objects.select_for_update(no_key=True).get(pk=listing.pk)  # so versions are numbered in turn
    digest = _digest(team)
    latest = listing.versions.order_by("number").last()
    if latest and latest.digest == digest and not latest.withdrawn_at and _has_notes(latest, notes):
        return latest
    approved = {"state": Version.State.APPROVED, "decided_at": timezone.now()} if listing.is_built_in else {}
    number = latest.number + 1 if latest else 1
    version = listing.versions.create(number=number, template=team.text, digest=digest, notes=notes, **approved)
    shelf.refresh(listing)
    return version


def _has_notes(version: Version, notes: str) -> bool:
    """Giving none leaves them as they are, unless they may be what it was rejected for."""
    return version.notes == notes or (not notes and version.state != Version.State.REJECTED)


def _digest(team: Team) -> str:
    return hashlib.sha256(team.text.encode()).hexdigest()
