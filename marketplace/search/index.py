"""Indexes what a listing shows, and never a prompt."""

import hashlib

from django.db import transaction
from django.db.models import Q

from agents_runtime.template import Team
from marketplace.search import terms
from marketplace.search.models import Document, Posting

MAX_WORDS = 1_000  # of one listing; the end of a long README is left out
MAX_GIST_CHARS = 600

_IN_THE_STORE = Q(listing__visibility="public", listing__offered__isnull=False)


@transaction.atomic
def put(*, listing_id: int, team: Team) -> None:
    """The caller has locked and saved the listing. Its words are found at once; `meanings.catch_up` embeds it later."""
    document = document_of(listing_id, team)
    if not Document.objects.filter(pk=listing_id, digest=document.digest).exists():
        document.save()
        Posting.objects.filter(listing_id=listing_id).delete()
        Posting.objects.bulk_create(postings_of(listing_id, team))
    is_public = Document.objects.filter(_IN_THE_STORE, pk=listing_id).exists()
    for model in (Document, Posting):
        model.objects.filter(listing_id=listing_id, is_public=not is_public).update(is_public=is_public)


def document_of(listing_id: int, team: Team) -> Document:
    digest = hashlib.sha256(repr(list(_shown(team).values())).encode()).hexdigest()
    gist = f"{team.label}. {team.summary} {', '.join(team.tags)}"[:MAX_GIST_CHARS]
    return Document(listing_id=listing_id, digest=digest, gist=gist)


def postings_of(listing_id: int, team: Team) -> list[Posting]:
    places: dict[str, Posting.Place] = {}
    for place, text in _shown(team).items():
        for word in terms.of_listing(text):
            places.setdefault(word, place)
    postings: dict[str, Posting] = {}
    for word, stem in terms.stems(list(places)[:MAX_WORDS]).items():
        postings.setdefault(stem, Posting(listing_id=listing_id, stem=stem, word=word, place=places[word]))
    return list(postings.values())


def _shown(team: Team) -> dict[Posting.Place, str]:
    """The best place first."""
    return {
        Posting.Place.TITLE: f"{team.label} {team.name}",
        Posting.Place.TAGS: " ".join(team.tags),
        Posting.Place.SUMMARY: team.summary,
        Posting.Place.ROLES: " ".join([*team.role_titles, "" if team.category == "other" else team.category]),
        Posting.Place.README: team.readme,
    }
