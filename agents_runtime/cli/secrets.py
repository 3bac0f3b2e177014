"""`secrets`: the keys that runs on the command line send to their hosts."""

import argparse
import getpass
import sys
from collections.abc import Callable

from agents_runtime.core.errors import BadInput

MAX_READ_BYTES = 64 * 1024


def add_command(add: Callable[[str, str, str], argparse.ArgumentParser]) -> None:
    """Every command loads this module, so what is slow to import is imported by the handlers."""
    command = add("secrets", f"{__name__}:list_secrets", "Keep the API keys that `run` sends to granted hosts.")
    actions = command.add_subparsers(metavar="ACTION")
    actions.add_parser("list", help="show the hosts and headers, never the values (the default)")
    for name, handler, summary in (
        ("set", "set_secret", "add or replace one; its whole value, such as `Bearer KEY`, comes from standard input"),
        ("delete", "delete_secret", "remove one"),
    ):
        action = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        action.add_argument("host", metavar="HOST")
        action.add_argument("--header", metavar="NAME", default="Authorization", help="default: %(default)s")
        action.set_defaults(handler=f"{__name__}:{handler}")
    actions.add_parser("rotate", help="encrypt them all with a new key").set_defaults(handler=f"{__name__}:rotate")


def list_secrets(arguments: argparse.Namespace) -> int:
    from agents_runtime.tools import secrets

    lines = [f"{host}  {header}" for host, header in secrets.kept_here()]
    print("\n".join(lines) or "No secrets are kept. Add one with `secrets set HOST`.")
    return 0


def set_secret(arguments: argparse.Namespace) -> int:
    from agents_runtime.tools import secrets

    host, header = secrets.read_host(arguments.host), secrets.read_header(arguments.header)
    secret = secrets.Secret(host, header, secrets.read_value(typed(f"{header} for {host}: ")))
    with secrets.changing_here() as kept:
        kept[host, header] = secrets.seal(secret, owner=secrets.THIS_MACHINE)
        if len(kept) > secrets.MAX_SECRETS:
            raise BadInput(f"At most {secrets.MAX_SECRETS} secrets are kept. Delete one first.")
    print(f"Saved. {header} is sent to {host} in runs with --host {host}.")
    return 0


def delete_secret(arguments: argparse.Namespace) -> int:
    from agents_runtime.tools import secrets

    host, header = secrets.read_host(arguments.host), secrets.read_header(arguments.header)
    with secrets.changing_here() as kept:
        if not kept.pop((host, header), None):
            raise BadInput(f"No {header} is kept for {host}. `secrets list` shows those that are.")
    print(f"Deleted {header} for {host}.")
    return 0


def rotate(arguments: argparse.Namespace) -> int:
    from agents_runtime.tools import keyring, secrets

    with secrets.changing_here() as kept:
        opened = secrets.on_this_machine()
        keyring.add_key()
        kept |= {(each.host, each.header): secrets.seal(each, owner=secrets.THIS_MACHINE) for each in opened}
    print(f"Secrets encrypted with the newest key: {len(opened)}.")
    return 0


def typed(prompt: str) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.buffer.read(MAX_READ_BYTES).decode("utf-8-sig", errors="replace")
    try:
        return getpass.getpass(prompt)
    except EOFError:
        return ""
