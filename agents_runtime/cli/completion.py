from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import shtab


def print_script(arguments: Namespace) -> int:
    parser: ArgumentParser = arguments.parser
    for action in _actions(parser):
        if action.type is Path or action.metavar == "FILE":
            action.complete = shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE  # type: ignore[attr-defined]
    print(shtab.complete(parser, shell=arguments.shell))
    return 0


def _actions(parser: ArgumentParser) -> list[Action]:
    choices: list[Any] = [action.choices for action in parser._actions if isinstance(action.choices, dict)]
    return [
        *parser._actions,
        *(action for each in choices for command in each.values() for action in _actions(command)),
    ]
