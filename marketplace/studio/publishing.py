"""A draft becomes a version."""

from django.db import transaction

from agents_runtime.engine.order import clean_text
from agents_runtime.template import Team
from marketplace import refusals
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog import publishing, queries, services
from marketplace.catalog.models import Listing, Version
from marketplace.organisations.models import Organisation
from marketplace.studio import drafts
from marketplace.studio.models import Draft
from marketplace.studio.reading import read

MAX_NOTES_CHARS = 2_000


@transaction.atomic
def publish(
    *,
    user: User,
    draft: Draft,
    revision: int,
    visibility: str,
    organisation: Organisation | None = None,
    notes: str = "",
) -> Version:
    """Publishes `revision` or nothing. A private version of a team that strangers have leaves theirs as it is."""
    standing.require_unsuspended(user)
    if visibility not in Listing.Visibility.values:
        raise refusals.Refusal("Choose who may run this team.", field="visibility")
    notes = clean_notes(notes)
    services.require_room(user)
    draft = drafts.locked(draft)
    if draft.owner != user:
        raise refusals.Forbidden("That draft is not yours.")
    if draft.revision != revision:
        raise refusals.Conflict("The draft has changed since you looked. Check it as it is now, and publish again.")
    if (team := read(draft.text).team) is None:
        raise refusals.Refusal("The draft has problems. Mend them in the studio, and publish again.")
    listing = _existing(user, draft.listing, team, organisation) if draft.listing else _new(draft, team, organisation)
    version = services.add_version(listing, team, notes=notes)
    if visibility != Listing.Visibility.PRIVATE:
        publishing.submit(user=user, version=version, visibility=visibility)
    Draft.objects.filter(pk=draft.pk).update(listing=listing)
    return version


def clean_notes(notes: str) -> str:
    with refusals.about("notes"):
        return clean_text(notes, "note", MAX_NOTES_CHARS, "") if notes.strip() else ""


def _existing(user: User, listing: Listing, team: Team, organisation: Organisation | None) -> Listing:
    if not queries.edited_by(user).filter(pk=listing.pk).exists():
        raise refusals.Forbidden("This draft is of a team that you can no longer change.")
    if organisation and organisation != listing.organisation:
        raise refusals.Conflict("A team cannot move to an organisation. Fork it, and publish the fork there.")
    if team.name != listing.name:
        raise refusals.Conflict(
            f"This draft is the next version of {listing.name}, so it must keep `name: {listing.name}`. "
            "Change its title instead, or fork the team to make another."
        )
    return listing


def _new(draft: Draft, team: Team, organisation: Organisation | None) -> Listing:
    listing, is_new = services.listing_named(team.name, owner=draft.owner, organisation=organisation)
    if not is_new:
        raise refusals.Conflict(
            f"{f'{organisation} already has' if organisation else 'You already have'} a team named {team.name}. "
            "Give this one another `name`, or edit that team to add a version to it."
        )
    listing.forked_from, listing.royalty_owed_bps = draft.forked_from, draft.royalty_owed_bps
    listing.save(update_fields=["forked_from", "royalty_owed_bps"])
    return listing
