"""A version's way to strangers and back: submitted, approved or rejected, withdrawn."""

from django.db import transaction
from django.utils import timezone

from marketplace.accounts import standing
from marketplace.accounts.models import Profile, User
from marketplace.catalog import lineage, queries, shelf
from marketplace.catalog.models import Listing, Version
from marketplace.refusals import Conflict, Forbidden, Refusal

MAX_IN_REVIEW = 5  # of one creator's teams

State, Visibility = Version.State, Listing.Visibility


def require_creator(user: User) -> None:
    """What anybody must be before strangers see their teams."""
    standing.require_verified(user, to="publish a team")
    if not Profile.objects.filter(user=user).exists():
        raise Forbidden("Make your profile first, so that buyers can see who made this team.")


@transaction.atomic
def submit(*, user: User, version: Version, visibility: str) -> None:
    """Asks for an operator's approval. It takes the place of any other version of the team that is waiting."""
    if visibility not in (Visibility.UNLISTED, Visibility.PUBLIC):
        raise Refusal("Choose unlisted or public. A private version needs no review.", field="visibility")
    listing = _lock_for(user, version.listing)
    _reload(version)
    _require_offerable(user, listing)
    if version.withdrawn_at:
        raise Conflict(f"Version {version.number} is withdrawn. Publish a new version.")
    if version.state == State.REJECTED:
        raise Conflict(f"Version {version.number} was rejected. Change the team or its notes, and publish again.")
    if version.state == State.PRIVATE:
        _queue(user, version)
    _show(listing, visibility)


@transaction.atomic
def set_visibility(*, user: User, listing: Listing, visibility: str) -> None:
    """Strangers only ever get an approved version, so a team with none, and none waiting, has its newest submitted."""
    if visibility not in Visibility.values:
        raise Refusal("Choose private, unlisted or public.", field="visibility")
    _lock_for(user, listing)
    versions = listing.versions.filter(withdrawn_at=None).order_by("-number")
    if visibility == Visibility.PRIVATE:
        _leave_queue(listing)
        _show(listing, visibility)
    elif version := versions.filter(state__in=[State.APPROVED, State.IN_REVIEW]).first() or versions.first():
        submit(user=user, version=version, visibility=visibility)
    else:
        raise Conflict("Every version of this team is withdrawn. Publish a new version.")


@transaction.atomic
def withdraw(*, user: User, version: Version) -> None:
    """For good. Its page, runs and receipts stay, and buyers are offered the approved version before it."""
    listing = _lock_for(user, version.listing)
    _reload(version)
    if version.withdrawn_at:
        return
    version.withdrawn_at = timezone.now()
    if version.state == State.IN_REVIEW:
        version.state, version.submitted_at = State.PRIVATE, None
    version.save(update_fields=["withdrawn_at", "state", "submitted_at"])
    shelf.refresh(listing)


def approve(*, version: Version) -> None:
    """The caller has checked that an operator asks. Raises Conflict unless the version is waiting."""
    _decide(version, State.APPROVED, "")


def reject(*, version: Version, reason: str) -> None:
    """As `approve`. The creator is shown the reason."""
    if not reason.strip():
        raise Refusal("Give a reason, so that the creator knows what to change.", field="reason")
    _decide(version, State.REJECTED, reason.strip())


@transaction.atomic
def _decide(version: Version, state: Version.State, reason: str) -> None:
    _lock(version.listing)
    _reload(version)
    if version.state != State.IN_REVIEW:
        raise Conflict(f"Version {version.number} is no longer waiting for review.")
    version.state, version.decided_at, version.rejected_for = state, timezone.now(), reason
    version.save(update_fields=["state", "decided_at", "rejected_for"])
    shelf.refresh(version.listing)


def _require_offerable(user: User, listing: Listing) -> None:
    if listing.organisation_id:
        raise Conflict("An organisation's teams stay private to its members.", field="visibility")
    if listing.taken_down_at:
        raise Forbidden(f"The store has taken this team down. The reason given: {listing.taken_down_for}")
    require_creator(user)


def _queue(user: User, version: Version) -> None:
    listing = version.listing
    if newer := listing.versions.filter(number__gt=version.number, state=State.APPROVED, withdrawn_at=None).first():
        raise Conflict(f"Version {newer.number} is newer and approved, so buyers would never get this one.")
    lineage.require_terms(listing, version.team)
    _leave_queue(listing)
    if Version.objects.filter(listing__owner=user, state=State.IN_REVIEW).count() >= MAX_IN_REVIEW:
        raise Conflict(f"You have {MAX_IN_REVIEW} teams in review. Wait for a decision, or make one of them private.")
    version.state, version.submitted_at = State.IN_REVIEW, timezone.now()
    version.save(update_fields=["state", "submitted_at"])


def _leave_queue(listing: Listing) -> None:
    listing.versions.filter(state=State.IN_REVIEW).update(state=State.PRIVATE, submitted_at=None)


def _show(listing: Listing, visibility: str) -> None:
    listing.visibility = visibility
    listing.save(update_fields=["visibility"])
    shelf.refresh(listing)


def _lock_for(user: User, listing: Listing) -> Listing:
    """The user before the listing, as everywhere. Their lock keeps two submissions from both taking the last place."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if not queries.edited_by(user).filter(pk=listing.pk, is_scratch=False).exists():
        raise Forbidden("You cannot change this team.")
    _lock(listing)
    return listing


def _lock(listing: Listing) -> None:
    listing.refresh_from_db(from_queryset=Listing.objects.select_for_update(no_key=True))


def _reload(version: Version) -> None:
    version.refresh_from_db(fields=["state", "submitted_at", "withdrawn_at"])
