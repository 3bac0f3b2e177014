"""Runs each built-in team that has sizes on its worked example, from the command line, and prints a table.

    python -m benchmarks.every_team --out DIR --pdf FILE [--size NAME] [TEAM...]

The runs share one new data folder, and each is kept in DIR. A team with `skills` is run twice, to show reuse.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from agents_runtime import teams
from agents_runtime.core import events
from agents_runtime.core.journal import Entry
from agents_runtime.template import Team

CAP_USD = "0.50"


def attempt(team: Team, out: Path, *, size: str, pdf: Path) -> str:
    assert team.example
    inputs = [f"--input={name}={value}" for name, value in (team.example.inputs | {"size": size}).items()]
    needs = [f"--grant={name}" for name in team.tools] + [f"--from={pdf}"] * ("read_pdf" in team.tools)
    command = ["run", team.name, team.example.goal, f"--cap={CAP_USD}", f"--out={out}", *inputs, *needs]
    settings = os.environ | {"AGENTSTORE_HOME": str(out.parent / "home")}
    began = time.monotonic()
    with out.with_suffix(".log").open("w") as log:
        argv = [sys.executable, "-m", "marketplace.cli", *command]
        subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=settings)
    seconds = time.monotonic() - began
    lines = (out / ".agentstore" / "journal.jsonl").read_bytes().splitlines()
    happened = [Entry.model_validate_json(line).event for line in lines]
    ending = happened[-1].stop_reason if isinstance(happened[-1], events.RunEnded) else "not ended"
    calls = sum(isinstance(each, events.CallSettled) for each in happened)
    seen = Counter(each.name for each in happened if isinstance(each, events.Milestone))
    seen += Counter(f"{each.tool} used" for each in happened if isinstance(each, events.ToolReturned) and each.ok)
    seen += Counter("check passed" for each in happened if isinstance(each, events.Checked) and each.passed)
    return f"| {out.name} | {ending} | {calls} | {seconds:.0f} | {', '.join(f'{x} ({n})' for x, n in seen.items())} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--pdf", type=Path, required=True, help="a paper, for a team that needs one")
    parser.add_argument("--size", default="smallest")
    parser.add_argument("teams", nargs="*", default=teams.names())
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True)
    print("| Run | Ending | Calls | Seconds | Seen |\n|---|---|---|---|---|")
    for team in map(teams.built_in, arguments.teams):
        runs = [team.name, f"{team.name}-again"] if "skills" in team.tools else [team.name]
        for name in runs if team.example and "size" in team.inputs else ():
            print(attempt(team, arguments.out / name, size=arguments.size, pdf=arguments.pdf), flush=True)


if __name__ == "__main__":
    main()
