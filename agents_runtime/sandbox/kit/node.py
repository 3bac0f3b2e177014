"""Calls this kit's JavaScript, which reads scripts with ESLint's parser."""

import json
import subprocess
from pathlib import Path
from typing import Any

NODE = "/usr/bin/node"
SCRIPTS = Path(__file__).with_name("js")
TIMEOUT_S = 60


def ask(script: str, sources: list[dict[str, str]]) -> Any:
    """Each source has a `path` and a `text`."""
    command = [NODE, str(SCRIPTS / script)]
    return json.loads(subprocess.check_output(command, input=json.dumps(sources).encode(), timeout=TIMEOUT_S))
