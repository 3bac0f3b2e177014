"""Skills that their owners offer to everyone. An operator reviews each, and a taker gets a copy of their own."""

import hashlib
import re
from typing import get_args

from django.db import transaction
from django.db.models import Q, QuerySet

from agents_runtime.core.skills import Skill
from agents_runtime.template.presentation import Licence
from marketplace import refusals
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.skills import queries, services
from marketplace.skills.models import Release

LICENCES: tuple[str, ...] = get_args(Licence)
MAX_RELEASES = 500  # of one publisher
MAX_IN_REVIEW = 10

State = Release.State
_OFFERED = Q(state=State.APPROVED, publisher__is_active=True, publisher__suspended_at=None)
_IMPORTS_A_SKILL = re.compile(r"\b(from|import)\s+skills\b")


def offered() -> QuerySet[Release]:
    """The newest of each publisher's of each name."""
    newest = Release.objects.filter(_OFFERED).order_by("publisher", "name", "-submitted_at")
    releases = Release.objects.filter(pk__in=newest.distinct("publisher", "name").values("pk"))
    return releases.select_related("publisher__profile").order_by("-submitted_at")


def reachable_by(user: User | None) -> QuerySet[Release]:
    return Release.objects.filter(_OFFERED | Q(publisher=user) if user else _OFFERED)


def in_review() -> QuerySet[Release]:
    return Release.objects.filter(state=State.IN_REVIEW).order_by("submitted_at")


@transaction.atomic
def submit(*, user: User, skill: Skill, licence: str) -> Release:
    """Offering the same version again changes nothing."""
    standing.require_verified(user, to="publish a skill")
    if not hasattr(user, "profile"):
        raise refusals.Forbidden("Fill in your profile in the studio first, so that people know whose skill it is.")
    if licence not in LICENCES:
        raise refusals.Refusal(f"Choose one of these licences: {', '.join(LICENCES)}.", field="licence")
    if _IMPORTS_A_SKILL.search("\n".join([skill.code, *(str(test.get("code")) for test in skill.tests)])):
        raise refusals.Conflict("This skill imports another of yours, which its takers would not have.")
    services.lock_skills_of(user.pk)
    if queries.versions(owner_id=user.pk, name=skill.name).filter(version=skill.version).exclude(release=None).exists():
        raise refusals.Conflict("This version is a copy of a published skill. Link to that one instead.")
    content = skill.model_dump_json()
    digest, own = hashlib.sha256(content.encode()).hexdigest(), user.skill_releases
    if earlier := own.exclude(state=State.WITHDRAWN).filter(digest=digest).first():
        return earlier
    if own.count() >= MAX_RELEASES or own.filter(state=State.IN_REVIEW).count() >= MAX_IN_REVIEW:
        raise refusals.Conflict(f"An account publishes at most {MAX_RELEASES} skills, {MAX_IN_REVIEW} at a time.")
    return own.create(name=skill.name, description=skill.description, content=content, digest=digest, licence=licence)


def withdraw(*, release: Release) -> None:
    _move(release, State.WITHDRAWN, among=[State.IN_REVIEW, State.APPROVED])


def approve(*, release: Release) -> None:
    _move(release, State.APPROVED, among=[State.IN_REVIEW])


def reject(*, release: Release, reason: str) -> None:
    _move(release, State.REJECTED, among=[State.IN_REVIEW], reason=reason)


def take_down(*, release: Release, reason: str) -> None:
    _move(release, State.TAKEN_DOWN, among=[State.APPROVED, State.WITHDRAWN], reason=reason)


@transaction.atomic
def take(*, user: User, release: Release) -> None:
    """Adds it to the user's registry, which approves its hosts. It may follow an earlier release of the same skill."""
    if not Release.objects.filter(_OFFERED, pk=release.pk).exists():
        raise refusals.Conflict("This skill is not on offer.")
    services.lock_skills_of(user.pk)
    held = queries.versions(owner_id=user.pk, name=release.name).select_related("release").last()
    if held and held.release == release:
        return
    if held and not (held.release and held.release.publisher_id == release.publisher_id):
        raise refusals.Conflict(f"You have another skill named {release.name}. Delete that one first.")
    skill = release.skill.model_copy(update={"version": held.version + 1 if held else 1})
    with refusals.about(None):
        services.add(owner_id=user.pk, skill=skill, after=held.skill if held else None, release=release)


def _move(release: Release, state: State, *, among: list[State], reason: str = "") -> None:
    has_moved = Release.objects.filter(pk=release.pk, state__in=among).update(state=state, rejected_for=reason)
    release.refresh_from_db()
    if not has_moved:
        raise refusals.Conflict(f"That skill is already {release.get_state_display().lower()}.")
