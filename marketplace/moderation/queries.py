"""What operators read. They see every listing, but the text only of versions that were submitted to them."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Cast

from agents_runtime.core.skills import Skill
from agents_runtime.core.text import printable, well_formed
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.moderation.models import Report
from marketplace.skills import releases
from marketplace.skills.models import Release

MAX_SEARCH_WORDS = 10

Place = tuple[datetime, str, str]  # in the queue: since when, which kind, which id


def waiting() -> dict[str, QuerySet[Any]]:
    """By kind. What a suspended creator or a team that was taken down had waiting returns when they do."""
    versions = submitted_versions().filter(state=Version.State.IN_REVIEW, listing__taken_down_at=None)
    skills = releases.in_review().select_related("publisher__profile")
    return {
        "team": versions.filter(listing__owner__suspended_at=None, listing__owner__is_active=True).defer("template"),
        "skill": skills.filter(publisher__suspended_at=None, publisher__is_active=True).defer("content"),
        "report": Report.objects.filter(state=Report.State.OPEN).select_related("listing", "reporter__profile"),
    }


def queue(*, only: str = "") -> QuerySet[Any, Place]:
    """Oldest first."""
    first, *rest = (
        rows.annotate(kind=Value(kind), key=Cast("pk", TextField()))
        .values_list("created_at" if kind == "report" else "submitted_at", "kind", "key")
        .order_by()
        for kind, rows in waiting().items()
        if only in ("", kind)
    )
    places: QuerySet[Any, Place] = first.union(*rest, all=True)
    return places.order_by("created_at" if only == "report" else "submitted_at", "key")


def at(places: Iterable[Place]) -> list[tuple[datetime, str, Version | Release | Report]]:
    """What is at each, unless it has just been decided."""
    places = list(places)
    found = {
        (kind, str(row.pk)): row
        for kind, rows in waiting().items()
        for row in rows.filter(pk__in=[key for _, each, key in places if each == kind])
    }
    return [(since, kind, found[kind, key]) for since, kind, key in places if (kind, key) in found]


def submitted_versions() -> QuerySet[Version]:
    return Version.objects.exclude(state=Version.State.PRIVATE).select_related("listing__owner__profile")


def approved_before(version: Version) -> Version | None:
    earlier = version.listing.versions.filter(state=Version.State.APPROVED, number__lt=version.number)
    return earlier.order_by("number").last()


def text_of(skill: Skill) -> str:
    """All of it that a taker or a model reads. The code is first, so that its lines keep their numbers."""
    about = [
        skill.signature,
        skill.description,
        *(f"{each.name}: {each.description}" for each in skill.parameters if each.description),
    ]
    tests = [json.dumps(test, ensure_ascii=False) for test in skill.tests]
    return well_formed("\n".join([skill.code.rstrip("\n"), "", "# Description", *about, "", "# Tests", *tests]))


def listings(words: str = "") -> QuerySet[Listing]:
    rows = Listing.objects.filter(is_scratch=False).select_related("owner__profile").order_by("-pk")
    return rows.filter(_matching(words, "slug", "title", "owner__email", "owner__profile__handle"))


def skills(words: str = "") -> QuerySet[Release]:
    rows = Release.objects.select_related("publisher__profile").order_by("-submitted_at")
    return rows.filter(_matching(words, "name", "publisher__email", "publisher__profile__handle"))


def users(words: str = "") -> QuerySet[User]:
    rows = User.objects.select_related("profile").order_by("-pk")
    return rows.filter(_matching(words, "email", "profile__handle", "profile__name"))


def _matching(words: str, *fields: str) -> Q:
    return Q(
        *(
            Q(*((f"{field}__icontains", word) for field in fields), _connector=Q.OR)
            for word in printable(words).split()[:MAX_SEARCH_WORDS]
        )
    )
