"""What a creator must have seen before a version goes out: warnings about its text, and scores that have fallen."""

from agents_runtime.template import Team
from marketplace.catalog.models import Listing, Version
from marketplace.moderation import findings
from marketplace.scores import comparisons
from marketplace.studio.publishing import MAX_NOTES_CHARS


def warnings(team: Team, notes: str) -> list[tuple[str, findings.Finding]]:
    """Each with the words that go before its line's number."""
    places = ("Line", findings.of_team(team)), ("Notes, line", findings.of_text(notes[: 2 * MAX_NOTES_CHARS]))
    return [(where, each) for where, found in places for each in found if each.severity != findings.Severity.NOTE]


def first_offer(listing: Listing) -> Version | None:
    """The version that a change of visibility would send for review, if it would send one."""
    live = listing.versions.filter(withdrawn_at=None).order_by("-number")
    return None if live.filter(state__in=[Version.State.APPROVED, Version.State.IN_REVIEW]).exists() else live.first()


def comparison_of_first_offer(listing: Listing) -> comparisons.Comparison | None:
    return comparisons.of_version(version) if (version := first_offer(listing)) else None
