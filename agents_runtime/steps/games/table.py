"""The program that calls a game's rules. It runs in the sandbox, on a request from standard input.

It checks nothing: the rules share its process, so the engine distrusts all that it prints.
"""

import json
import random
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

RULES_FILE = "rules.py"

Rules = dict[str, Any]  # the names that the program defines


class Game:
    """All that the rules can see and do in one turn."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.setup: dict[str, Any] = request["setup"]
        self.players: list[str] = request["players"]
        self.people: list[str] = request["people"]
        self.state: dict[str, Any] = request["state"]
        self.random = random.Random(request["seed"])
        self.turn: dict[str, Any] = {"messages": [], "milestones": [], "asks": [], "trials": []}

    def tell(self, text: str, to: Iterable[str] | None = None, speaker: str | None = None) -> None:
        audience = None if to is None else [to] if isinstance(to, str) else list(to)
        self.turn["messages"].append({"speaker": speaker, "text": text, "to": audience})

    def mark(self, name: str, text: str, /, **data: Any) -> None:
        self.turn["milestones"].append({"name": name, "text": text, "data": data})

    def ask(self, player: str, text: str, schema: Any = None, max_tokens: int | None = None) -> None:
        self.turn["asks"].append({"player": player, "text": text, "legal": schema, "max_tokens": max_tokens})

    def trial(self, name: str, function: Callable[..., Any], *arguments: Any) -> None:
        self.turn["trials"].append({"name": name, "function": function.__name__, "arguments": arguments})

    def then(self, function: Callable[..., Any]) -> None:
        self.turn["then"] = function.__name__

    def end(self, result: Any) -> None:
        self.turn |= {"is_over": True, "result": result}


def load(source: str) -> Rules:
    rules: Rules = {"__name__": "rules"}
    exec(compile(source, RULES_FILE, "exec"), rules)
    return rules


def respond(rules: Rules, request: dict[str, Any]) -> Any:
    if not callable(function := rules.get(request["function"])):
        sys.exit(f"There is no top-level function {request['function']}().")
    if "state" not in request:  # a trial, which is shown nothing of the game
        return function(*request["arguments"])
    game = Game(request)
    function(game, *request["arguments"])
    return {**game.turn, "state": game.state}


def main() -> None:
    request = json.load(sys.stdin)
    try:
        with redirect_stdout(sys.stderr):
            response = respond(load(Path(RULES_FILE).read_text(encoding="utf-8")), request)
    except Exception as error:
        import traceback  # here, because it would slow every turn

        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
        sys.exit("".join([*traceback.format_list(frames[-4:]), *traceback.format_exception_only(error)]))
    try:
        printed = json.dumps(response, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        sys.exit(f"The state, and all that is passed to `game`, must be JSON. {error}.")
    sys.stdout.buffer.write(printed.encode(errors="backslashreplace"))


if __name__ == "__main__":
    main()
