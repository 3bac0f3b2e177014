"""What the scripts in this folder share. Each is run by its path, in its framework's environment."""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

TURNS, WARM_UP_TURNS = 200, 2
TOPIC = "How should we build a small program?"
ROLES = {"ada": "You propose.", "bob": "You criticise."}


def measure(converse: Callable[[str, str, int, Path], object], package: str) -> None:
    """`converse` takes the model's URL, a variant, the number of turns, and a folder for whatever it stores."""
    url, variant = sys.argv[1:]
    for turns in (WARM_UP_TURNS, TURNS):  # the first does the imports that a framework puts off
        with tempfile.TemporaryDirectory() as folder:
            began = time.process_time()  # of every thread
            converse(url, variant, turns, Path(folder))
            cpu_ms = 1000 * (time.process_time() - began) / turns
            stored_bytes = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
    version = metadata.version(package) if package else ""
    print(json.dumps({"cpu_ms": cpu_ms, "stored_bytes": stored_bytes, "version": version}))
