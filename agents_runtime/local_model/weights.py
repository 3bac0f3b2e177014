"""Downloads a model's weights from huggingface.co."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agents_runtime.core.errors import Unavailable

REPORT_INTERVAL_S = 5
_NEEDED = [
    "*.safetensors",
    "*.safetensors.index.json",
    "*config.json",
    "*tokens*.json",
    "tokenizer.*",
    "vocab.json",
    "merges.txt",
]


def download(repository: str, folder: Path, report: Callable[[str], None]) -> None:
    import httpx2
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    done = threading.Event()

    def report_size() -> None:
        while not done.wait(REPORT_INTERVAL_S):
            with suppress(FileNotFoundError):
                size_mb = sum(path.stat().st_size for path in folder.rglob("*")) // 10**6
                report(f"Downloading {repository}: {size_mb:,} MB so far")

    reporter = threading.Thread(target=report_size, daemon=True)
    reporter.start()
    try:
        disable_progress_bars()
        # token=False: a login that the user keeps for other work is not ours to use.
        snapshot_download(repository, local_dir=folder, allow_patterns=_NEEDED, token=False, etag_timeout=30)
    except (OSError, httpx2.HTTPError) as error:
        raise Unavailable(f"{repository} could not be downloaded ({type(error).__name__}).") from error
    finally:
        done.set()
        reporter.join()
    if not any(folder.glob("*.safetensors")):
        raise Unavailable(f"{repository} has no safetensors weights.")
