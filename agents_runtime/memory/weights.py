"""Fetches an embedding model from huggingface.co, in a process of its own that no run waits for."""

import logging
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from agents_runtime.core import folders
from agents_runtime.programs.tether import tethered

MODEL_FILE, TOKENIZER_FILE = "onnx/model_quantized.onnx", "tokenizer.json"
FETCH_TIMEOUT_S = 1_800
RETRY_AFTER_S = 3_600


@dataclass(frozen=True)
class Published:
    repository: str
    revision: str
    files: tuple[str, ...]
    without_it: str


FOR_MEMORY = Published(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    (TOKENIZER_FILE, MODEL_FILE),
    without_it="memories are recalled by keywords",
)
FOR_SEARCH = Published(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    (TOKENIZER_FILE, "config.json", "model.safetensors"),
    without_it="teams are found by their words",
)

logger = logging.getLogger(__name__)
_last_tried: dict[Path, float] = {}


def folder(model: Published = FOR_MEMORY) -> Path:
    """Appears whole or not at all."""
    return folders.cache() / "embedders" / f"{model.repository.partition('/')[2]}-{model.revision[:8]}"


def fetch_soon(model: Published = FOR_MEMORY) -> None:
    target, now = folder(model), time.monotonic()
    if target not in _last_tried or now - _last_tried[target] > RETRY_AFTER_S:
        _last_tried[target] = now
        threading.Thread(target=fetch, args=[target, model], name="weights", daemon=True).start()


def fetch(target: Path, model: Published = FOR_MEMORY) -> None:
    argv = tethered([sys.executable, "-P", "-m", __name__, target, model.repository, model.revision, *model.files])
    try:
        subprocess.run(argv, check=True, capture_output=True, text=True, timeout=FETCH_TIMEOUT_S)
    except (OSError, subprocess.SubprocessError) as error:
        cause = str(getattr(error, "stderr", None) or error).strip().rpartition("\n")[2]
        logger.warning("%s could not be fetched, so %s: %s", model.repository, model.without_it, cause[:200])


def _download(target: Path, repository: str, revision: str, *files: str) -> None:
    from filelock import FileLock
    from huggingface_hub import hf_hub_download

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            partial = target.with_suffix(".partial")
            for name in files:
                # token=False: a login that the user keeps for other work is not ours to use.
                hf_hub_download(repository, name, revision=revision, local_dir=partial, token=False)
            partial.rename(target)


if __name__ == "__main__":
    _download(Path(sys.argv[1]), *sys.argv[2:])
