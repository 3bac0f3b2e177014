"""Who may fork a team, and what a fork owes to those that it came from."""

from collections.abc import Iterator

from agents_runtime.template import Team
from marketplace.accounts.models import User
from marketplace.catalog import queries
from marketplace.catalog.models import Listing, Version
from marketplace.refusals import Refusal

MAX_GENERATIONS = 50
SHARE_ALIKE = frozenset({"CC-BY-SA-4.0", "GPL-3.0-only"})


def ancestors(parent: Version | None) -> Iterator[Version]:
    """This version and those before it, nearest first. Forking refuses to make a longer line."""
    for _ in range(MAX_GENERATIONS):
        if parent is None:
            return
        yield parent
        parent = parent.listing.forked_from


def credits(user: User | None, parent: Version | None) -> list[Version]:
    """The ancestors that may be named to this user: not those whose words no operator has read."""
    return [
        each
        for each in ancestors(parent)
        if each.state == Version.State.APPROVED or queries.is_insider(user, each.listing)
    ]


def why_not_forkable(user: User | None, version: Version) -> str:
    """Empty if it is."""
    listing, team = version.listing, version.team
    if listing.taken_down_at:
        return "The store has taken this team down."
    if listing.is_scratch:
        return "This is a draft's test run. Publish the draft first."
    if len(list(ancestors(version))) >= MAX_GENERATIONS:
        return f"A line of forks has at most {MAX_GENERATIONS} teams."
    if listing.is_built_in or (
        user and queries.is_insider(user, listing) and queries.edited_by(user).filter(pk=listing.pk).exists()
    ):
        return ""
    if not (queries.is_insider(user, listing) or (listing.offered_id and version.state == Version.State.APPROVED)):
        return "This team is no longer offered."
    if team.prompts == "closed":
        return "Its creator keeps this team's prompts closed."
    if not team.licence:
        return "Its creator has given this team no licence."
    return f"Its creator has withdrawn version {version.number}." if version.withdrawn_at else ""


def share_alike(owner: User | None, parent: Version | None) -> Version | None:
    """The ancestor whose licence a fork must keep. One's own licence does not bind oneself."""
    others = (each for each in ancestors(parent) if each.listing.owner != owner)
    return next((each for each in others if each.team.licence in SHARE_ALIKE), None)


def require_terms(listing: Listing, team: Team) -> None:
    """Before other people get a fork. Credit needs no check, since the store gives it from `forked_from`."""
    origin = share_alike(listing.owner, listing.forked_from)
    if origin and (team.licence != origin.team.licence or team.prompts != "open"):
        raise Refusal(
            f"This is a fork of {origin.team.label}, whose licence is share-alike. "
            f"To share it, set `licence: {origin.team.licence}` and `prompts: open`."
        )
