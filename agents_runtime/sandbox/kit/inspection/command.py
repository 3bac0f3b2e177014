"""The command line of `inspect-code`."""

import argparse
import json
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import asdict

from .. import project
from . import javascript, python
from .faults import Fault

SHOWN = 8
REPORTED = 1000

_MAY_HOLD_COMMENTS = re.compile(r"(^|/)([jt]sconfig[^/]*|\.[^/]+)\.json$")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="inspect-code", description="Finds syntax errors, broken imports, undefined names and placeholders."
    )
    parser.add_argument("--pending", type=_paths, default=[], metavar="JSON_LIST", help="files yet to be written")
    parser.add_argument("--json", action="store_true", help="print the faults as a JSON list")
    parser.add_argument("files", nargs="*", type=posixpath.normpath, metavar="FILE", help="by default, all the code")
    arguments = parser.parse_intermixed_args()
    present = project.list_files()
    paths = arguments.files or [path for path in present if _is_code(path)]
    found = sorted(set(_inspect(paths, present, set(arguments.pending) - set(present))))
    if arguments.json:
        print(json.dumps([asdict(fault) for fault in found[:REPORTED]]))
    elif found:
        print(*found[:SHOWN], *[f"... and {len(found) - SHOWN} more."] * (len(found) > SHOWN), sep="\n")
    else:
        print(f"No faults found in {paths[0] if len(paths) == 1 else f'{len(paths)} files'}.")
    return 1 if found else 0


def _is_code(path: str) -> bool:
    is_data = path.endswith(".json") and project.is_own(path) and not project.serves_tests(path)
    return is_data or project.is_program(path) or project.is_test(path)


def _paths(text: str) -> list[str]:
    try:
        paths = json.loads(text or "[]")
    except ValueError:
        paths = None
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise argparse.ArgumentTypeError("give a JSON list of file names, such as '[\"store.py\"]'")
    return list(map(posixpath.normpath, paths))


def _inspect(paths: Collection[str], present: Collection[str], pending: Collection[str]) -> Iterator[Fault]:
    written = []
    for path in paths:
        if path not in present:
            yield Fault(path, 0, "placeholder", "the file does not exist. Write it.")
        elif project.read(path).strip():
            written.append(path)
        elif not project.may_be_empty(path):
            yield Fault(path, 0, "placeholder", "the file is empty. Write its content.")
    for endings, language in (((".py",), python), ((*project.JAVASCRIPT, *project.PAGES), javascript)):
        if chosen := [path for path in written if path.endswith(endings)]:
            yield from language.inspect(chosen, present, pending)
    for path in written:
        if path.endswith(".json") and not _MAY_HOLD_COMMENTS.search(path):
            try:
                json.loads(project.read(path))
            except (ValueError, RecursionError) as error:
                yield Fault(
                    path, getattr(error, "lineno", 0), "syntax", f"it is not JSON: {getattr(error, 'msg', error)}."
                )
