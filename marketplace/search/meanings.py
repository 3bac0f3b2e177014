"""Finds listings by what a query means, in any of the embedder's languages."""

import functools
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db import connection, transaction
from django.db.models.functions import Now

from marketplace import sweeps
from marketplace.search import embedder, terms
from marketplace.search.models import Document
from marketplace.search.scope import IN_SCOPE, Scope

if TYPE_CHECKING:
    from agents_runtime.memory.bert import Bert, Floats
    from marketplace.search.vectors import Vectors

MAX_QUERY_CHARS, MAX_QUERY_PIECES, MAX_GIST_PIECES = 400, 32, 96
MAX_NEAREST = 100
UNRELATED_COSINE, ENOUGH_COSINE, SAME_COSINE = 0.2, 0.38, 0.65
PATIENCE_S = 0.3  # when queries come faster than they are embedded, the rest go by their words
MAX_EMBEDDED_AT_ONCE, CATCH_UP_S = 200, 4
LEAST_CHARS_PER_PIECE = 3.5

_GISTS = f"SELECT listing_id, gist FROM search_document WHERE listing_id = ANY(%(near)s::bigint[]) AND {IN_SCOPE}"


@dataclass(frozen=True)
class Near:
    score: float  # about 1 for the same meaning
    is_enough: bool  # to be shown without a word in common


@dataclass(frozen=True)
class Pending:
    """A query that is being embedded while its words are looked up."""

    text: str
    model: "Bert"
    vector: "Future[Floats]"

    def nearest(self, *, among: Scope) -> dict[int, Near]:
        try:
            vector = self.vector.result(PATIENCE_S)
        except TimeoutError:
            self.vector.cancel()
            return {}
        near = _vectors(self.model.name, len(vector)).nearest(vector, most=MAX_NEAREST, least_cosine=UNRELATED_COSINE)
        gists = among.rows(_GISTS, near=list(near))
        return {pk: self._near(near[pk], gist) for pk, gist in gists}

    def gibberish(self, words: Sequence[str]) -> list[str]:
        """The model spells out a word that it never met in tiny pieces, and finds that near to anything."""
        return [word for word in words if not terms.is_chinese(word) and self._is_strange(word)]

    def _near(self, cosine: float, gist: str) -> Near:
        score = (cosine - UNRELATED_COSINE) / (SAME_COSINE - UNRELATED_COSINE)
        return Near(score * terms.language_share(self.text, gist), is_enough=cosine >= ENOUGH_COSINE)

    def _is_strange(self, word: str) -> bool:
        pieces = len(self.model.pieces.of(word))
        return pieces > 1 and len(word) < LEAST_CHARS_PER_PIECE * pieces


def begin(text: str) -> Pending | None:
    if model := embedder.if_ready():
        vector = embedder.THREAD.submit(model.embed, text[:MAX_QUERY_CHARS], max_pieces=MAX_QUERY_PIECES)
        return Pending(text, model, vector)
    return None


def catch_up() -> int:
    """Embeds some of the store's new and changed listings, and returns how many. No work goes on private ones."""
    if not (model := embedder.if_ready(may_fetch=True)):
        return 0
    public = Document.objects.filter(is_public=True)
    lacking = public.exclude(embedder=model.name).order_by("pk").values_list("pk", "gist")[:MAX_EMBEDDED_AT_ONCE]
    done, deadline = 0, time.monotonic() + CATCH_UP_S
    for pk, gist in lacking:
        if time.monotonic() > deadline:
            break
        with sweeps.apart(f"search document {pk}"):
            done += _embed(model, pk, gist)
    return done


def _embed(model: "Bert", pk: int, gist: str) -> int:
    vector = model.embed(gist, max_pieces=MAX_GIST_PIECES).tobytes()
    with transaction.atomic(), connection.cursor() as cursor:
        # Readers ask for what is newer than they have, so vectors must commit in the order of their times.
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended('search:vectors', 0))")
        unchanged = Document.objects.filter(pk=pk, gist=gist)
        return unchanged.update(vector=vector, embedder=model.name, embedded_at=Now())


@functools.lru_cache(maxsize=1)
def _vectors(model_name: str, size: int) -> "Vectors":
    from marketplace.search.vectors import Vectors

    return Vectors(model_name, size)
