"""Runs the examples in the docs as they are written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.commands import AGENTSTORE, environment
from tests.support.waiting import PATIENCE_S

DOCS = Path(__file__).parents[2] / "docs"
_COMMAND = f'agentstore() {{ {shlex.join(AGENTSTORE)} "$@"; }}\n'


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```$", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)
    assert found, f"{page} has no {language}"
    return found


def shell(page, folder, **settings):
    """All of the page's blocks, in one shell that stops at the first failure."""
    return _run(["bash", "-euo", "pipefail", "-c", _COMMAND + "".join(blocks(page, "sh"))], folder, settings)


def python(page, folder, **settings):
    """What each block prints."""
    return [_run([sys.executable, "-c", block], folder, settings).stdout for block in blocks(page, "python")]


def _run(argv, folder, settings):
    env = environment(no_proxy="127.0.0.1", **settings)
    done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, timeout=PATIENCE_S, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done
