"""Turns a text into a vector."""

import functools
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from agents_runtime.memory import weights

SETTING = "AGENTSTORE_EMBEDDER"

# All of a process's embedding is done here, so it takes one core at most and none of the event loop's own threads.
THREAD = ThreadPoolExecutor(1, thread_name_prefix="embedding")

logger = logging.getLogger(__name__)


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Differs whenever the vectors would."""

    def embed(self, text: str) -> Sequence[float]:
        """A unit vector, or an empty one for a text that the model cannot read."""


def if_ready() -> Embedder | None:
    """Call it on THREAD. Without the weights it starts to fetch them, and returns at once."""
    chosen = os.environ.get(SETTING, "")
    if chosen == "off":
        return None
    if chosen:
        return _loaded(Path(chosen).expanduser())
    if weights.folder().exists():
        return _loaded(weights.folder())
    weights.fetch_soon()
    return None


@functools.cache
def _loaded(folder: Path) -> Embedder | None:
    try:
        from agents_runtime.memory.minilm import MiniLM

        embedder = MiniLM(folder)
        embedder.embed("Does it take these inputs?")
    except Exception as error:  # the two libraries share no narrower class
        logger.warning("The embedder in %s cannot be used, so memories are recalled by keywords: %s", folder, error)
        return None
    return embedder
