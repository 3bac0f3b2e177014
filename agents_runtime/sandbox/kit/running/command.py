"""The command line of `run-tests`."""

import argparse
import ctypes
import json
import posixpath
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace

from .. import node, project
from . import assertions, gutting, workers
from .results import Result

SHOWN = 3
PR_SET_DUMPABLE = 4
NO_TESTS = (
    "No test ran. Write functions named test_... in test_NAME.py, or test(...) from node:test in NAME.test.js, "
    "and do not skip them."
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="run-tests", description="Runs pytest, unittest and node:test tests.")
    parser.add_argument("--timeout", type=float, default=20, metavar="S", help="for each test (default: 20)")
    parser.add_argument("--hidden", action="store_true", help="ignore package.json and look-alikes of standard modules")
    parser.add_argument("--gutted", action="store_true", help="run them on a program whose code does nothing")
    parser.add_argument("--json", action="store_true", help="print the report and the passing tests as JSON")
    parser.add_argument("files", nargs="*", type=posixpath.normpath, metavar="FILE", help="by default, all the tests")
    arguments = parser.parse_intermixed_args()
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)  # the tests run as the same user, and must not reach in here

    present = project.list_files()
    sources = {path: project.read(path) for path in present if project.serves_tests(path) or path in arguments.files}
    files = list(dict.fromkeys(arguments.files)) or [
        path for path, text in sources.items() if project.holds_tests(path, text)
    ]
    with gutting.gutted(present) if arguments.gutted else nullcontext():
        results = list(_numbered(_run(files, present, timeout_s=arguments.timeout, hidden=arguments.hidden)))
    needs_reading = arguments.json or any(result.name == "script" for result in results)
    lines = _asserting_lines(sources) if needs_reading else {}
    # A Node file with no test() in it is one test if it asserts, and otherwise a helper.
    results = [each for each in results if each.name != "script" or 0 in lines.get(each.file, ())]

    passed = [result for result in results if result.outcome == "passed"]
    failed = [result for result in results if result.outcome == "failed"]
    report = "\n".join(_report(results, passed, failed))
    if arguments.json:
        asserting = [result.id for result in passed if result.line in lines.get(result.file, ())]
        failures = {result.id: result.message for result in failed}
        print(
            json.dumps(
                {"report": report, "passed": [each.id for each in passed], "asserting": asserting, "failed": failures}
            )
        )
    else:
        print(f"{report}\nscore: {len(passed)}")
    return 0 if passed and not failed else 1


def _run(files: list[str], present: list[str], *, timeout_s: float, hidden: bool) -> Iterator[Result]:
    for file in files:
        if file not in present:
            yield Result(file, "", "failed", message="There is no such file.")
        elif file.endswith(project.JAVASCRIPT):
            yield from workers.run_node(file, timeout_s=timeout_s, hidden=hidden)
        elif not file.endswith(".py"):
            yield Result(file, "", "failed", message="It is neither Python nor JavaScript.")
    if python := [file for file in files if file in present and file.endswith(".py")]:
        yield from workers.run_python(python, timeout_s=timeout_s, hidden=hidden)


def _numbered(results: Iterator[Result]) -> Iterator[Result]:
    """Node lets two tests have one name."""
    seen: Counter[str] = Counter()
    for result in results:
        seen[result.id] += 1
        yield replace(result, name=f"{result.name} ({seen[result.id]})") if seen[result.id] > 1 else result


def _asserting_lines(sources: dict[str, str]) -> dict[str, set[int]]:
    lines = assertions.asserting_lines({path: text for path, text in sources.items() if path.endswith(".py")})
    if scripts := [{"path": path, "text": text} for path, text in sources.items() if path.endswith(project.JAVASCRIPT)]:
        lines |= {path: set(found) for path, found in node.ask("assertions.cjs", scripts).items()}
    return lines


def _report(results: list[Result], passed: list[Result], failed: list[Result]) -> Iterator[str]:
    for result in failed[:SHOWN]:
        yield f"FAILED {result.id[:200]}\n{textwrap.indent(result.message, '  ')}"
    if not passed and not failed:
        yield NO_TESTS
    skipped = len(results) - len(passed) - len(failed)
    yield f"{len(passed)} passed, {len(failed)} failed{f', {skipped} skipped' if skipped else ''}."
