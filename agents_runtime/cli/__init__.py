"""The commands that need no server or database. Each imports what it uses when it runs, to start quickly."""

import argparse
import importlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from agents_runtime.cli import memories, secrets, skills
from agents_runtime.core.errors import BadInput, Unavailable

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130

AddCommand = Callable[[str, str, str], argparse.ArgumentParser]


def main(argv: Sequence[str] | None = None, *, more_commands: Callable[[AddCommand], None] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="agentstore", description="A marketplace for teams of AI agents.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def add(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(handler=handler)
        return command

    if more_commands:
        more_commands(add)
    _add_commands(add)
    for kept in (memories, secrets, skills):
        kept.add_command(add)
    completion = add("completion", f"{__name__}.completion:print_script", "Print a script that completes commands.")
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))
    completion.set_defaults(parser=parser)
    arguments = parser.parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    module, function = arguments.handler.split(":")
    try:
        return int(getattr(importlib.import_module(module), function)(arguments))
    except (BadInput, Unavailable, OSError) as error:
        print(error, file=sys.stderr)
        return EXIT_BAD_INPUT if isinstance(error, BadInput) else EXIT_FAILED
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def add_order_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--input", metavar="NAME=VALUE", action="append", default=[], help="one of the team's inputs")
    command.add_argument(
        "--grant", metavar="TOOL", action="append", default=[], help="a tool that reaches beyond the run"
    )
    command.add_argument("--host", metavar="HOST", action="append", default=[], help="a host that its tools may reach")
    command.add_argument(
        "--unasked", metavar="TOOL", action="append", default=[], help="let it act without your approval"
    )


def add_batch_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--suite", metavar="FILE", required=True, help="a suite's file, or a built-in one's name")
    command.add_argument("--every", metavar="N", type=_count, default=1, help="take the first case and each Nth after")
    command.add_argument("--limit", metavar="N", type=_count, help="at most so many cases")
    command.add_argument("--cap", metavar="USD", help="the most that all of it may cost (default: each case's cap)")
    command.add_argument("--case-cap", metavar="USD", help="the most for one case (default: the suite's)")
    command.add_argument("--at-once", metavar="N", type=_count, default=4, help="cases side by side (default: 4)")
    command.add_argument("--out", metavar="DIR", type=Path, help="where the runs are kept; give it again to resume")
    command.add_argument("--json", action="store_true", help="print the result as one JSON object")


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def _add_commands(add: AddCommand) -> None:
    run = add("run", f"{__name__}.run:run", "Run a team once, with no server or database.")
    run.add_argument("team", metavar="TEAM", help="a built-in team's name, or a team file")
    run.add_argument("goal", metavar="GOAL", help="what you want built")
    run.add_argument("--cap", metavar="USD", required=True, help="the most the run may cost")
    run.add_argument("--out", metavar="DIR", required=True, type=Path, help="where the files and the journal go")
    run.add_argument("--json", action="store_true", help="print the result as one JSON object")
    run.add_argument("--resume", action="store_true", help="go on from the journal in DIR, paying only for new steps")
    run.add_argument("--accept", metavar="CMD", help="a shell command, hidden from the team, that must exit 0")
    run.add_argument("--checks", metavar="FILE", type=Path, help="hidden rows, commands and tests, as YAML or JSON")
    run.add_argument(
        "--from",
        dest="start",
        metavar="PATH",
        type=Path,
        help="start from a folder, a zip, a PDF or an earlier run's DIR",
    )
    run.add_argument(
        "--drop-old-checks", action="store_true", help="the change is meant to alter what old tests and checks expect"
    )
    run.add_argument("--ask", action="store_true", help="let the team ask you questions; the run then ends as waiting")
    run.add_argument("--person", metavar="ROLE", action="append", default=[], help="play this role yourself")
    add_order_options(run)
    going_on = run.add_mutually_exclusive_group()
    going_on.add_argument("--answer", metavar="TEXT", help="with --resume: your answer to the team's question")
    going_on.add_argument("--no-answer", action="store_true", help="with --resume: let the team decide")
    going_on.add_argument("--fork", metavar="STEP", help="do the run in DIR again from this step; see `steps`")
    run.add_argument("--correction", metavar="TEXT", help="with --fork: what that step should do differently")

    bench = add("bench", f"{__name__}.bench:bench", "Score a team on a suite, with no server or database.")
    bench.add_argument("team", metavar="TEAM", help="a built-in team's name, or a team file")
    bench.add_argument("--against", metavar="TEAM", action="append", default=[], help="score this one too, and compare")
    bench.add_argument("--input", metavar="NAME=VALUE", action="append", default=[], help="for each team that has it")
    add_batch_options(bench)

    improve = add("improve", f"{__name__}.improve:improve", "Search for a better version of a team, under a cap.")
    improve.add_argument("team", metavar="TEAM", help="a built-in team's name, or a team file")
    improve.add_argument("--generations", metavar="N", type=_count, default=3, help="rounds of proposals (default: 3)")
    improve.add_argument("--proposals", metavar="N", type=_count, default=2, help="in each generation (default: 2)")
    improve.add_argument("--held-out", metavar="N", type=_count, help="cases kept to confirm a gain (default: half)")
    improve.add_argument("--seed", metavar="N", type=int, default=0, help="of the split and the coach's menus")
    improve.add_argument("--input", metavar="NAME=VALUE", action="append", default=[], help="one of the team's inputs")
    add_batch_options(improve)

    steps = add("steps", f"{__name__}.steps:list_steps", "List the steps that a run can be forked from.")
    steps.add_argument("dir", metavar="DIR", type=Path, help="the run's --out")
    steps.add_argument("--json", action="store_true")

    verify = add("verify", f"{__name__}.verify:verify", "Check a signed receipt against a download, offline.")
    verify.add_argument("path", metavar="PATH", type=Path, help="a receipt, or a zip or folder that holds one")
    verify.add_argument("download", metavar="DOWNLOAD", type=Path, nargs="?", help="the zip or folder for a receipt")
    trusting = verify.add_mutually_exclusive_group()
    trusting.add_argument(
        "--signer", metavar="KEY", action="append", default=[], help="the store's did:key, or a file of its keys"
    )
    trusting.add_argument("--any-signer", action="store_true", help="find accidental damage only; forgeries pass")
    verify.add_argument("--rerun", action="store_true", help="run the checks on the files again, in the sandbox")
    verify.add_argument("--checks", metavar="FILE", type=Path, help="with --rerun: these in place of the run's")
    verify.add_argument("--json", action="store_true", help="print the result as one JSON object")

    validate = add("validate", f"{__name__}.teams:validate", "Check a team file.")
    validate.add_argument("file", metavar="FILE", type=Path)

    importing = add("import", f"{__name__}.importing:print_template", "Print another framework's team as a template.")
    importing.add_argument("path", metavar="PATH", type=Path, help="a CrewAI, AutoGen or ChatDev file, folder or zip")

    teams = add("teams", f"{__name__}.teams:list_teams", "List the built-in teams.")
    teams.add_argument("--json", action="store_true")

    sandbox = add("sandbox", f"{__name__}.sandbox:sandbox", "Run a command as generated code would run.")
    sandbox.add_argument("--timeout", metavar="S", type=float, default=30, help="seconds (default: 30)")
    sandbox.add_argument("--dir", metavar="DIR", required=True, type=Path, help="the workspace")
    sandbox.add_argument("--browser", action="store_true", help="give it Chromium, for `browse`")
    sandbox.add_argument("command", metavar="CMD", nargs="+", help="the command, after --")
