"""Two agents talk for 200 turns, in each framework in turn, against one instant mock model.

    python -m benchmarks.engine [--only NAME ...] [--environments DIR] [--passes N]

Each peer is installed in a throw-away environment, with its telemetry off. Each pass is a new process.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import httpx2

from agents_runtime import teams
from benchmarks import mock_model
from benchmarks.engine.turns.timing import TURNS, WARM_UP_TURNS

PASS_TIMEOUT_S = 900
NO_TELEMETRY = {
    "OTEL_SDK_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
    "ANONYMIZED_TELEMETRY": "false",
}


@dataclass(frozen=True)
class Contender:
    script: str
    variant: str = ""
    packages: tuple[str, ...] = ()  # with none, it runs in AgentStore's own environment
    imports: str = ""


_LANGGRAPH = ("langgraph", "langgraph-checkpoint-sqlite", "langchain-openai")
CONTENDERS = {
    "AgentStore, full history": Contender("in_agentstore", "full"),
    "AgentStore, compacted": Contender("in_agentstore", "compacted"),
    "AutoGen": Contender(
        "in_autogen",
        packages=("autogen-agentchat", "autogen-ext[openai]"),
        imports="autogen_agentchat.agents, autogen_agentchat.teams, autogen_ext.models.openai",
    ),
    "LangGraph": Contender("in_langgraph", packages=_LANGGRAPH, imports="langgraph.graph, langchain_openai"),
    "LangGraph, SQLite checkpoints": Contender("in_langgraph", "sqlite", _LANGGRAPH),
    "CrewAI": Contender("in_crewai", packages=("crewai",), imports="crewai"),
    "A bare openai loop": Contender("bare", "openai"),
    "A bare httpx loop": Contender("bare", "httpx"),
}


def python_for(contender: Contender, environments: Path) -> str:
    if not contender.packages:
        return sys.executable
    python = environments / contender.script / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *contender.packages], check=True)
    return str(python)


def one_pass(contender: Contender, python: str, url: str) -> dict[str, float]:
    def counts() -> dict[str, int]:
        return {"requests": 0, "request_bytes": 0} | httpx2.get(f"{url}/counts", trust_env=False).json()

    before = counts()
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            [python, Path(__file__).parent / f"turns/{contender.script}.py", url, contender.variant],
            env={"PATH": os.environ["PATH"], "HOME": home, **NO_TELEMETRY},
            cwd=home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=PASS_TIMEOUT_S,
            check=True,
        )
    made = {name: counts()[name] - before[name] for name in ("requests", "request_bytes")}
    assert made["requests"] == TURNS + WARM_UP_TURNS, f"{contender.script} made {made['requests']} calls"
    return {**json.loads(done.stdout.splitlines()[-1]), **made}


def seconds_to(argv: list[str], passes: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run(argv, env={"HOME": home, **NO_TELEMETRY}, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    with tempfile.TemporaryDirectory() as home:
        once()  # which compiles it
        return statistics.median(once() for _ in range(passes))


def start_up(name: str, contender: Contender, python: str, passes: int) -> str:
    if contender.imports:
        return f"{seconds_to([python, '-c', f'import {contender.imports}'], passes):.2f} s"
    if name != next(iter(CONTENDERS)):
        return ""
    team = Path(teams.__file__).with_name("solo.yaml")
    return f"{seconds_to([python, '-P', '-m', 'marketplace.cli', 'validate', str(team)], passes):.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=[""], metavar="NAME", help="those whose names hold one of these")
    parser.add_argument("--environments", type=Path, metavar="DIR", help="keep the peers' environments here")
    parser.add_argument("--passes", type=int, default=5, help="of which the median is taken (default: %(default)s)")
    options = parser.parse_args()
    chosen = {name: each for name, each in CONTENDERS.items() if any(part in name for part in options.only)}
    with tempfile.TemporaryDirectory() as scratch, mock_model.running() as url:
        pythons = {name: python_for(each, options.environments or Path(scratch)) for name, each in chosen.items()}
        rounds = [{name: one_pass(chosen[name], pythons[name], url) for name in chosen} for _ in range(options.passes)]
        print("| | Version | CPU per turn | Range | Sent | Stored | Start-up |\n|---|---|---|---|---|---|---|")
        for name, contender in chosen.items():
            last, times = rounds[-1][name], sorted(each[name]["cpu_ms"] for each in rounds)
            cells = [
                f"{name} | {last['version']} | {statistics.median(times):.2f} ms | {times[0]:.2f} to {times[-1]:.2f}",
                f"{last['request_bytes'] / 1e6:.1f} MB",
                f"{last['stored_bytes'] / 1e6:.2f} MB" if last["stored_bytes"] else "",
                start_up(name, contender, pythons[name], options.passes),
            ]
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
