"""The multilingual model, when there is one. Nothing waits for it to be fetched or loaded."""

import functools
import logging
import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from agents_runtime.memory import embedding, weights

if TYPE_CHECKING:
    from agents_runtime.memory.bert import Bert

SETTING = "AGENTSTORE_SEARCH_EMBEDDER"

THREAD = ThreadPoolExecutor(1, thread_name_prefix="search")  # so that queries take one core at most

logger = logging.getLogger(__name__)


def if_ready(*, may_fetch: bool = False) -> "Bert | None":
    """Starts whatever is still to be done, and returns at once."""
    chosen = os.environ.get(SETTING, "")
    # An operator who has turned off the memory's model, or supplied it, wants no download.
    if chosen == "off" or (not chosen and os.environ.get(embedding.SETTING)):
        return None
    folder = Path(chosen).expanduser() if chosen else weights.folder(weights.FOR_SEARCH)
    if chosen or folder.exists():
        loading = _loading(folder)
        return loading.result() if loading.done() else None
    if may_fetch:
        weights.fetch_soon(weights.FOR_SEARCH)
    return None


@functools.cache
def _loading(folder: Path) -> "Future[Bert | None]":
    return THREAD.submit(_load, folder)


def _load(folder: Path) -> "Bert | None":
    from agents_runtime.memory.bert import Bert

    try:
        model = Bert(folder)
        model.embed("Does it take these inputs?", max_pieces=8)
    except Exception as error:  # onnxruntime's errors share no narrower class
        logger.warning("The embedder in %s cannot be used, so teams are found by their words: %r", folder, error)
        return None
    return model
