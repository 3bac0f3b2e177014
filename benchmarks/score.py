"""Runs teams on a suite of requests, as a buyer would from the command line, and prints a table.

    python -m benchmarks.score --out DIR [--suite FILE] [--first N] TEAM...

A delivery works if every hidden check passes, whatever the team's own tests say. Each run is kept in DIR.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from agents_runtime.core import events
from agents_runtime.core.journal import Entry

CAP_USD = "0.50"


@dataclass(frozen=True)
class Result:
    works: bool
    verdict: str
    calls: int
    tokens_in: int
    tokens_out: int
    seconds: float


def attempt(team: str, request: dict[str, Any], out: Path) -> Result:
    out.mkdir(parents=True)
    checks = out / "checks.json"
    checks.write_text(json.dumps(request["checks"]), encoding="utf-8")
    command = ["run", team, request["goal"], "--cap", CAP_USD, "--out", out / "run", "--checks", checks, "--json"]
    began = time.monotonic()
    with (out / "progress.log").open("w") as log:
        ran = subprocess.run([sys.executable, "-m", "marketplace.cli", *command], stdout=subprocess.PIPE, stderr=log)
    seconds = time.monotonic() - began
    if not ran.stdout:
        sys.exit(f"The run did not start; see {out / 'progress.log'}.")
    lines = (out / "run" / ".agentstore" / "journal.jsonl").read_bytes().splitlines()
    happened = [Entry.model_validate_json(line).event for line in lines]
    hidden = [each for each in happened if isinstance(each, events.Checked) and each.step == events.ACCEPTANCE_STEP]
    usage = [each.usage for each in happened if isinstance(each, events.CallSettled)]
    return Result(
        works=bool(hidden) and all(check.passed for check in hidden),
        verdict=json.loads(ran.stdout)["verdict"],
        calls=len(usage),
        tokens_in=sum(each.prompt_tokens for each in usage),
        tokens_out=sum(each.output_tokens for each in usage),
        seconds=seconds,
    )


def row(request: str, team: str, results: list[Result]) -> str:
    totals = (sum(getattr(each, name) for each in results) for name in ("calls", "tokens_in", "tokens_out", "seconds"))
    works = sum(each.works for each in results)
    outcome = (
        f"{works} of {len(results)} | " if request == "All" else f"{'yes' if works else 'no'} | {results[0].verdict}"
    )
    return f"| {request} | {team} | {outcome} | {' | '.join(f'{total:,.0f}' for total in totals)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("teams", metavar="TEAM", nargs="+")
    parser.add_argument("--out", type=Path, required=True, help="a folder that does not exist yet")
    parser.add_argument("--suite", type=Path, default=Path(__file__).with_name("requests.yaml"))
    parser.add_argument("--first", type=int, help="only this many requests")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists. A pass is scored whole, so choose a new folder.")

    results: dict[str, list[Result]] = {team: [] for team in arguments.teams}
    print("| Request | Team | Works | Verdict | Calls | Tokens in | Tokens out | Seconds |\n" + "|---" * 8 + "|")
    for request in yaml.safe_load(arguments.suite.read_bytes())["requests"][: arguments.first]:
        for team in results:
            results[team].append(attempt(team, request, arguments.out / request["id"] / Path(team).stem))
            print(row(request["id"], team, results[team][-1:]), flush=True)
    for team, own in results.items():
        print(row("All", team, own))


if __name__ == "__main__":
    main()
