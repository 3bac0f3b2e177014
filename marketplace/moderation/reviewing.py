"""An operator's decision on a version of a team, or on a skill. Of two at once, the second is refused."""

from django.db import transaction

from agents_runtime.language.document import InvalidDocument
from agents_runtime.template import parse_team
from marketplace.accounts.models import User
from marketplace.catalog import publishing
from marketplace.catalog.models import Version
from marketplace.moderation import letters, log, roles
from marketplace.moderation.models import Action
from marketplace.refusals import Conflict
from marketplace.skills import releases
from marketplace.skills.models import Release


@transaction.atomic
def approve_version(*, operator: User, version: Version, reason: str = "") -> None:
    reason = roles.authorise(operator, reason)
    try:
        parse_team(version.template)  # `version.team` waives the limits, and this may have been saved before them
    except InvalidDocument as invalid:
        raise Conflict("This version is no longer a valid team, so it can only be rejected.") from invalid
    publishing.approve(version=version)
    _conclude_version(operator, Action.Kind.APPROVE, version, reason)


@transaction.atomic
def reject_version(*, operator: User, version: Version, reason: str) -> None:
    reason = roles.authorise(operator, reason, needs_reason=True)
    publishing.reject(version=version, reason=reason)
    _conclude_version(operator, Action.Kind.REJECT, version, reason)


@transaction.atomic
def approve_skill(*, operator: User, release: Release, reason: str = "") -> None:
    reason, before = roles.authorise(operator, reason), _locked_state(release)
    releases.approve(release=release)
    _conclude_skill(operator, Action.Kind.APPROVE, release, reason, before)


@transaction.atomic
def reject_skill(*, operator: User, release: Release, reason: str) -> None:
    reason, before = roles.authorise(operator, reason, needs_reason=True), _locked_state(release)
    releases.reject(release=release, reason=reason)
    _conclude_skill(operator, Action.Kind.REJECT, release, reason, before)


@transaction.atomic
def take_down_skill(*, operator: User, release: Release, reason: str) -> None:
    reason, before = roles.authorise(operator, reason, needs_reason=True), _locked_state(release)
    releases.take_down(release=release, reason=reason)
    _conclude_skill(operator, Action.Kind.TAKE_DOWN, release, reason, before)


def _conclude_version(operator: User, kind: Action.Kind, version: Version, reason: str) -> None:
    listing, state = version.listing, "approved" if kind is Action.Kind.APPROVE else "rejected"
    log.record(operator, kind, log.name_of(version), reason, before={"state": "in_review"}, after={"state": state})
    news = f"Version {version.number} of your team {listing.name} was {state}."
    path = f"/studio/teams/{listing.slug}"
    letters.post(listing.owner, f"Your team was {state}", news, reason=reason, path=path)


def _locked_state(release: Release) -> str:
    return Release.objects.select_for_update(no_key=True).get(pk=release.pk).state


def _conclude_skill(operator: User, kind: Action.Kind, release: Release, reason: str, before: str) -> None:
    log.record(operator, kind, log.name_of(release), reason, before={"state": before}, after={"state": release.state})
    done = release.get_state_display().lower()
    news = f"Your skill {release.name} was {done}."
    letters.post(
        release.publisher, f"Your skill was {done}", news, reason=reason, path=f"/published-skills/{release.pk}"
    )
