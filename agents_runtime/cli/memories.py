"""`memories`."""

import argparse
from collections.abc import Callable


def add_command(add: Callable[[str, str, str], argparse.ArgumentParser]) -> None:
    """Every command loads this module, so what is slow to import is imported by the handler's."""
    command = add("memories", f"{__package__}.remembered:memories", "Read or delete what teams remember from `run`.")
    command.add_argument("team", metavar="TEAM", nargs="?", help="a team's name; without it, the teams are listed")
    command.add_argument("--json", action="store_true")
    action = command.add_mutually_exclusive_group()
    action.add_argument("--search", metavar="TEXT", default="", help="only the memories with these words, best first")
    action.add_argument("--delete", metavar="ID", type=int, help="delete one memory")
    action.add_argument("--delete-all", action="store_true", help="delete all of this team's memories")
