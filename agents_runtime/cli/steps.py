"""`steps`: where a run can be forked."""

import json
from argparse import Namespace

from agents_runtime.cli import progress
from agents_runtime.core.errors import BadInput
from agents_runtime.engine.forks import forkable_steps
from agents_runtime.engine.run_folder import RunFolder


def list_steps(arguments: Namespace) -> int:
    if not (entries := RunFolder(arguments.dir, progress.show).entries()):
        raise BadInput(f"{arguments.dir} holds no run. Give the folder that was a run's --out.")
    steps = forkable_steps(entries)
    if arguments.json:
        print(json.dumps([{"key": each.step, "title": each.title} for each in steps]))
    else:
        width = max((len(each.step) for each in steps), default=0)
        print("\n".join(f"{each.step:{width}}  {each.title}" for each in steps) or "No step asked a model anything.")
    return 0
