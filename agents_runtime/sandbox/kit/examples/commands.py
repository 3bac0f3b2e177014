"""The command lines of `try-examples`, `restate-function` and `choose-function`."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from . import choice, mending, restating, trial
from .request import Example, Request, calls_in

COMMAND_S = 5
SHOWN = 3


def try_examples() -> int:
    parser = argparse.ArgumentParser(
        prog="try-examples", description="Tries a Python file on the examples in the request on standard input."
    )
    parser.add_argument("file", nargs="?", default="main.py", type=Path, metavar="FILE")
    parser.add_argument("--list", action="store_true", help="only print the examples, and exit 1 if there are none")
    arguments, request = parser.parse_args(), Request.read(sys.stdin.read())
    listed = [f"{each.call} returns {each.expected}" for each in request.examples]
    listed += [f"`{command}` prints `{printed}`" for command, printed in request.commands]
    if arguments.list:
        print(*listed or ["The request has no examples."], sep="\n")
        return 0 if listed else 1
    loaded, *results = _outcomes(arguments.file, request)
    if not loaded.passed:
        print(f"Loading {arguments.file} {loaded.shown}.")
        return 1
    faults = [*map(_of_call, request.examples, results), *(_of_command(*each) for each in request.commands)]
    passes = faults.count("")
    print(*[fault for fault in faults if fault][:SHOWN], f"It passes {passes} of {len(faults)} examples.", sep="\n")
    print(f"score: {passes + 1}")  # above that of a file which does not load
    return 1 if any(faults) else 0


def _outcomes(path: Path, request: Request) -> list[trial.Outcome]:
    """A program is only compiled, since loading it would run it with no arguments."""
    compiled = f"compile(open({str(path)!r}, 'rb').read(), {str(path)!r}, 'exec')"
    return trial.outcomes(f"exec({compiled})" if request.name else compiled, request.examples)


def _of_call(example: Example, outcome: trial.Outcome) -> str:
    gave = f"returned {outcome.shown}" if outcome.returned else outcome.shown
    return "" if outcome.passed else f"{example.call} {gave}, but should return {example.expected}."


def _of_command(command: str, expected: str) -> str:
    try:
        ran = subprocess.run(["bash", "-c", command], input=b"", capture_output=True, timeout=COMMAND_S, check=False)
    except subprocess.TimeoutExpired:
        return f"`{command}` did not end within {COMMAND_S} s."
    printed, errors = (each.decode(errors="replace").strip() for each in (ran.stdout, ran.stderr))
    if ran.returncode:
        return f"`{command}` failed: {errors[-trial.MAX_SHOWN_CHARS :]}"
    is_right = printed == expected.strip()
    return (
        "" if is_right else f"`{command}` printed `{printed[: trial.MAX_SHOWN_CHARS]}`, but should print `{expected}`."
    )


def restate_function() -> int:
    about = "Prints the request on standard input, with a function's outline and docstring put into words."
    argparse.ArgumentParser(prog="restate-function", description=about).parse_args()
    print(restating.in_words(sys.stdin.read()))
    return 0


def choose_function() -> int:
    parser = argparse.ArgumentParser(
        prog="choose-function",
        description="Prints the best draft of a function. Standard input is JSON: {request, drafts, calls}.",
    )
    parser.add_argument("--votes", type=int, default=1, help="exit 0 only if so many pass every example and agree")
    parser.add_argument("--repair", action="store_true", help="if none passes, try small changes to each")
    arguments = parser.parse_args()
    try:
        asked = json.load(sys.stdin)
        request = Request.read(text := asked["request"])
        drafts = list(mending.drafts_in(asked["drafts"], request))
        text += f"\n{asked.get('calls') or ''}"
    except (ValueError, TypeError, KeyError):
        parser.error('standard input must be JSON such as {"request": "...", "drafts": "code blocks"}')
    if not drafts:
        print("# No draft held a function.")
        return 1
    calls = [call for call, _ in calls_in(text, request.name) if call.args] if request.name else []
    chosen = choice.choose(drafts, request, calls, repair=arguments.repair)
    print(chosen.code)
    return 0 if chosen.passes_all and chosen.votes >= arguments.votes else 1
