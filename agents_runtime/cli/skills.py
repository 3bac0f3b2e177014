"""`skills`."""

import argparse
import json
from collections.abc import Callable

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import printable


def add_command(add: Callable[[str, str, str], argparse.ArgumentParser]) -> None:
    """Every command loads this module, so what is slow to import is imported by the handler's."""
    command = add("skills", f"{__name__}:skills", "List, show or delete the skills that `run` has made.")
    command.add_argument("action", nargs="?", choices=("list", "show", "delete"), default="list")
    command.add_argument("name", metavar="NAME", nargs="?", help="the skill to show or delete")
    command.add_argument("--json", action="store_true")


def skills(arguments: argparse.Namespace) -> int:
    from agents_runtime.language.sections import suggest
    from agents_runtime.skills import local, wording

    folder, name = local.registry(), arguments.name
    if (name is None) != (arguments.action == "list"):
        raise BadInput("Give a skill's name after `show` or `delete`, and none after `list`.")
    if name is not None and name not in folder.names():
        raise BadInput(f"You have no skill {name[:80]!r}. {suggest(name, folder.names())}")
    if arguments.action == "delete":
        folder.delete(name)
        print(json.dumps({"deleted": name}) if arguments.json else f"Deleted {name}, with all its versions.")
        return 0
    found = folder.versions(name) if name else folder.newest()
    if arguments.json:
        print(json.dumps([skill.as_json() for skill in found]))
    elif name:
        print(printable("\n\n".join(map(wording.in_full, reversed(found)))))
    else:
        print("\n".join(map(wording.in_brief, found)) or "No skills yet. The team skill-factory makes them.")
    return 0
