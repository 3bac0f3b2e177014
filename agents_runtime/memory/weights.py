"""Fetches the embedding model from huggingface.co, in a process of its own that no run waits for."""

import logging
import subprocess
import sys
import threading
import time
from pathlib import Path

from agents_runtime.core import folders
from agents_runtime.programs.tether import tethered

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL_FILE, TOKENIZER_FILE = "onnx/model_quantized.onnx", "tokenizer.json"
FETCH_TIMEOUT_S = 1_800
RETRY_AFTER_S = 3_600

logger = logging.getLogger(__name__)
_last_tried: dict[Path, float] = {}


def folder() -> Path:
    """Appears whole or not at all."""
    return folders.cache() / "embedders" / f"all-MiniLM-L6-v2-{REVISION[:8]}"


def fetch_soon() -> None:
    target, now = folder(), time.monotonic()
    if target not in _last_tried or now - _last_tried[target] > RETRY_AFTER_S:
        _last_tried[target] = now
        threading.Thread(target=fetch, args=[target], name="weights", daemon=True).start()


def fetch(target: Path) -> None:
    argv = tethered([sys.executable, "-P", "-m", __name__, target])
    try:
        subprocess.run(argv, check=True, capture_output=True, text=True, timeout=FETCH_TIMEOUT_S)
    except (OSError, subprocess.SubprocessError) as error:
        cause = str(getattr(error, "stderr", None) or error).strip().rpartition("\n")[2]
        logger.warning("%s could not be fetched, so memories are recalled by keywords: %s", REPOSITORY, cause[:200])


def _download(target: Path) -> None:
    from filelock import FileLock
    from huggingface_hub import hf_hub_download

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            partial = target.with_suffix(".partial")
            for name in (TOKENIZER_FILE, MODEL_FILE):
                # token=False: a login that the user keeps for other work is not ours to use.
                hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=partial, token=False)
            partial.rename(target)


if __name__ == "__main__":
    _download(Path(sys.argv[1]))
