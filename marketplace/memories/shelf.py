"""One install's shelf in PostgreSQL: text search for its keywords, and pgvector for its meanings."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Expression, QuerySet, Value
from django.db.models.expressions import RawSQL

from agents_runtime.core.memory import Note
from agents_runtime.memory.shelf import Meaning, Stored, fades_at
from marketplace.memories.models import Memory

_NOTE = [field.name for field in fields(Note)]
_SHARED = """
    CASE WHEN keywords @@ %s::tsquery
    THEN ARRAY(SELECT unnest(tsvector_to_array(keywords)) INTERSECT SELECT unnest(%s::text[])) END
"""
_SIMILARITY = "CASE WHEN embedder = %s THEN 1 - (vector::vector <=> %s::float8[]::vector) END"


@dataclass(frozen=True)
class PostgresShelf:
    owner_id: int
    listing_id: int
    run_id: UUID | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        with transaction.atomic(), connection.cursor() as cursor:
            name = f"memories:{self.owner_id}:{self.listing_id}"
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
            yield

    @property
    def rows(self) -> QuerySet[Memory]:
        return Memory.objects.filter(owner_id=self.owner_id, listing_id=self.listing_id)

    def holds_vectors(self) -> bool:
        with connection.cursor() as cursor:
            cursor.execute("SELECT to_regtype('vector') IS NOT NULL")
            return bool(cursor.fetchone()[0])

    def scan(self, topic: str | None, keywords: frozenset[str], meaning: Meaning | None) -> list[Stored]:
        any_of = " | ".join(f"'{word}'" for word in keywords)  # a keyword has only letters and digits
        shared: Expression = RawSQL(_SHARED, [any_of, list(keywords)]) if keywords else Value("")
        similarity: Expression = Value(0)
        if meaning and meaning.vector:
            similarity = RawSQL(_SIMILARITY, [meaning.model, list(meaning.vector)])
        rows = self.rows if topic is None else self.rows.filter(topic=topic)
        return [
            Stored(memory_id, Note(*note), used_at, frozenset(words or ()), cosine or 0)
            for memory_id, used_at, words, cosine, *note in rows.values_list(
                "id", "used_at", shared, similarity, *_NOTE
            )
        ]

    def add(self, note: Note, keywords: frozenset[str], now: datetime) -> int:
        return Memory.objects.create(
            **asdict(self),
            **asdict(note),
            keywords=RawSQL("array_to_tsvector(%s::text[])", [list(keywords)]),
            used_at=now,
            fades_at=fades_at(note, now),
        ).pk

    def touch(self, memories: Collection[Stored], now: datetime) -> None:
        touched = [Memory(pk=each.id, used_at=now, fades_at=fades_at(each.note, now)) for each in memories]
        self.rows.bulk_update(touched, ["used_at", "fades_at"])

    def remove(self, ids: Collection[int]) -> None:
        self.rows.filter(pk__in=ids).delete()

    def trim(self, now: datetime, most: int) -> None:
        staying = self.rows.filter(fades_at__gt=now).order_by("-fades_at", "-pk")[:most]
        self.rows.exclude(pk__in=staying.values("pk")).delete()

    def lacking(self, model: str, most: int) -> dict[int, Note]:
        rows = self.rows.exclude(embedder=model).order_by("-pk")[:most]
        return {memory_id: Note(*note) for memory_id, *note in rows.values_list("id", *_NOTE)}

    def set_meaning(self, memory_id: int, meaning: Meaning) -> None:
        self.rows.filter(pk=memory_id).update(embedder=meaning.model, vector=list(meaning.vector) or None)
