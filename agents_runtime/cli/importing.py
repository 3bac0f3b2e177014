"""`import`."""

import sys
from argparse import Namespace

from agents_runtime.importers import import_team, sources
from agents_runtime.template import parse_team


def print_template(arguments: Namespace) -> int:
    imported = import_team(sources.from_path(arguments.path))
    parse_team(imported.template, source=str(arguments.path))  # a team of our own comes back unchecked
    sys.stdout.buffer.write(imported.template.encode())  # a team file is UTF-8, whatever the terminal's encoding
    for note in imported.notes:
        print(note, file=sys.stderr)
    return 0
