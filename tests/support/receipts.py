"""`agentstore verify`, in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

from agents_runtime.cli import main


def verify(*arguments):
    """Its exit status, and all that it printed."""
    with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
        return main(["verify", *map(str, arguments)]), printed.getvalue()


def report(*arguments):
    status, printed = verify(*arguments, "--json")
    found = json.loads(printed)
    assert status == (0 if found["ok"] else 1)
    return found


def problems(*arguments):
    return [(each["kind"], each["path"]) for each in report(*arguments)["problems"]]
