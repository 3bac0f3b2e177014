"""Turns a text into a vector."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

# All of a process's embedding is done here, so it takes one core at most and none of the event loop's own threads.
THREAD = ThreadPoolExecutor(1, thread_name_prefix="embedding")


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Differs whenever the vectors would."""

    def embed(self, text: str) -> Sequence[float]:
        """A unit vector, or an empty one for a text that the model cannot read."""


def if_ready() -> Embedder | None:
    return None
