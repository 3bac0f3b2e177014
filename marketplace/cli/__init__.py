"""`agentstore`: the engine's commands, and those that need the store."""

from argparse import BooleanOptionalAction
from collections.abc import Sequence
from pathlib import Path

from agents_runtime import cli
from marketplace import remote
from marketplace.stack import DEFAULT_PORT


def main(argv: Sequence[str] | None = None) -> int:
    return cli.main(argv, more_commands=_add_commands)


def _add_commands(add: cli.AddCommand) -> None:
    up = add("up", f"{__name__}.commands:up", "Run the whole store on this machine.")
    up.add_argument(
        "--port", metavar="N", type=int, default=DEFAULT_PORT, help="default: %(default)s; 0 picks a free one"
    )

    add("doctor", f"{__name__}.commands:doctor", "Check the machine and the settings.")

    add("check-stripe", f"{__name__}.commands:check_stripe", "Try the store's calls on a Stripe account in test mode.")

    user = add("user", f"{__name__}.commands:user", "Make or find a user, and print a new API token for them.")
    user.add_argument("email", metavar="EMAIL")
    user.add_argument("--credit", metavar="USD", help="demo credit to grant")
    user.add_argument("--operator", action=BooleanOptionalAction, help="give the operator's role, or take it back")
    user.add_argument(
        "--scope", metavar="SCOPE", action="append", help="read, run, create, money or manage (default: all)"
    )
    user.add_argument("--days", metavar="N", type=int, help="until the token expires (default: never)")
    user.add_argument("--limit", metavar="USD", help="the most that the token may ever spend")

    suite = add("add-suite", f"{__name__}.commands:add_suite", "Add a suite that every creator can measure on.")
    suite.add_argument("file", metavar="FILE", type=Path, help="a suite in YAML, or HumanEval or sanitized MBPP")
    suite.add_argument("--every", metavar="N", type=int, default=1, help="take the first case and each Nth after it")

    add("audit", f"{__name__}.commands:audit", "Check that the ledger balances and agrees with every run.")

    backup = add("backup", f"{__name__}.commands:backup", "Write the store's database, files and keys to one zip.")
    restore = add("restore", f"{__name__}.commands:restore", "Load a backup into an empty store.")
    for command in (backup, restore):
        command.add_argument("file", metavar="FILE", type=Path)

    remote.add_commands(add)
