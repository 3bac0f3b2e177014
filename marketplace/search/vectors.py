"""This process's copy of the listings' vectors. One product compares a query with them all. Slow to import."""

import threading
from datetime import UTC, datetime

import numpy

from agents_runtime.memory.bert import Floats
from marketplace.search.models import Document

MAX_LISTINGS = 100_000  # 150 MB; any more are found by their words
MAX_READ_AT_ONCE = 2_000


class Vectors:
    def __init__(self, embedder: str, size: int) -> None:
        self._embedder = embedder
        self._matrix = numpy.zeros((MAX_LISTINGS, size), dtype=numpy.float32)  # takes memory only as it is written
        self._listings: list[int] = []
        self._rows: dict[int, int] = {}
        self._read_until = datetime.min.replace(tzinfo=UTC)
        self._lock = threading.Lock()

    def nearest(self, vector: Floats, *, most: int, least_cosine: float) -> dict[int, float]:
        """Cosines by listing. Some may have left the store since they were read."""
        with self._lock:
            self._read_new()
            # Not `@`, whose threads would go on spinning on every core.
            cosines = numpy.einsum("ij,j->i", self._matrix[: len(self._listings)], vector)
        near = numpy.flatnonzero(cosines >= least_cosine)
        return {self._listings[row]: float(cosines[row]) for row in near[numpy.argsort(-cosines[near])[:most]]}

    def _read_new(self) -> None:
        new = Document.objects.filter(embedder=self._embedder, embedded_at__gt=self._read_until).order_by("embedded_at")
        for listing, vector, embedded_at in new.values_list("pk", "vector", "embedded_at")[:MAX_READ_AT_ONCE]:
            if not (vector and embedded_at):
                continue
            if listing not in self._rows and len(self._listings) < MAX_LISTINGS:
                self._rows[listing] = len(self._listings)
                self._listings.append(listing)
            if listing in self._rows:
                self._matrix[self._rows[listing]] = numpy.frombuffer(vector, dtype=numpy.float32)
            self._read_until = embedded_at
