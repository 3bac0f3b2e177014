"""Runs every one of the buyer's commands, rows and test files."""

import hashlib
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from agents_runtime.core.events import ACCEPTANCE_STEP, Checked, FileWritten, StepFinished
from agents_runtime.core.sandbox import Command, CommandResult, Offer, SandboxLimits
from agents_runtime.core.text import clip, well_formed
from agents_runtime.effects.world import World
from agents_runtime.sandbox.kit import project
from agents_runtime.verify.acceptance import Acceptance, Row
from agents_runtime.verify.checking import NO_BROWSER, TIMEOUT_S, Check, Reading, browses, key_for, perform
from agents_runtime.verify.delivery import Files, Finding, doubt, overlaid
from agents_runtime.verify.matching import matches
from agents_runtime.verify.starting import is_web
from agents_runtime.verify.suites import Suite

SHOWN_CHARS = 2_000
SEALED_TITLE = "The sealed checks"


async def check_acceptance(world: World, files: Files, acceptance: Acceptance) -> list[Finding]:
    findings = []
    lacks_browser = is_web(files) and not world.sandbox.offer.has_browser
    for check, needs_browser in checks_of(world.sandbox.offer, files, acceptance):
        if needs_browser and lacks_browser:
            findings.append(doubt(f"An acceptance check was not run, because {NO_BROWSER}."))
        elif not (reading := _from_older_journal(world, check) or await perform(world, check)).passed:
            findings.append(Finding(f"The acceptance check failed: {reading.output}"))
    return findings


async def check_sealed(world: World, files: Files, sealed: Acceptance) -> list[Finding]:
    """Keeps only whether all of them passed.

    Code under test can print whatever it reads of a check, or spell it out in which checks it fails.
    """
    if not (checks := list(checks_of(world.sandbox.offer, files, sealed))):
        return []
    if is_web(files) and not world.sandbox.offer.has_browser and any(needs_browser for _, needs_browser in checks):
        return [doubt(f"The sealed checks were not run, because {NO_BROWSER}.")]
    digests = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
    if not world.recorder.find(key := key_for(ACCEPTANCE_STEP, [SEALED_TITLE, digests])):
        results = [check.read(await world.run(check.command, check.files)).passed for check, _ in checks]
        event = Checked(step=ACCEPTANCE_STEP, title=SEALED_TITLE, round=1, command="", passed=all(results), output="")
        await world.recorder.record(key, event)
    entry = world.recorder.find(key)
    assert entry
    assert isinstance(entry.event, Checked)
    return [] if entry.event.passed else [Finding("The sealed checks did not all pass. Nobody is shown which, or why.")]


def checks_of(offer: Offer, files: Files, acceptance: Acceptance) -> Iterator[tuple[Check, bool]]:
    """Each with whether it needs a browser."""
    has_page = is_web(files)

    def shell(script: str, stdin: str = "") -> Command:
        browser = offer.has_browser and (has_page or browses(script))
        return Command(("bash", "-c", script), stdin.encode(), SandboxLimits(timeout_s=TIMEOUT_S), browser)

    for number, script in enumerate(map(well_formed, acceptance.commands)):
        yield (
            Check("Acceptance check", script, shell(script), files, step=ACCEPTANCE_STEP, given=number),
            browses(script),
        )
    for number, row in enumerate(acceptance.rows, 1):
        command, title = shell(row.run, row.stdin), f"Acceptance row {number}"
        check = Check(title, row.run, command, files, partial(_compare, row), ACCEPTANCE_STEP, row.model_dump())
        yield check, browses(row.run)
    for name in (name for name, text in acceptance.tests.items() if project.holds_tests(name, text)):
        suite = Suite(_with_hidden_test(files, acceptance.tests, name), [name])
        check = suite.check(offer, f"Acceptance tests in {name}", "--hidden")
        yield replace(check, step=ACCEPTANCE_STEP), browses(acceptance.tests[name])


def _compare(row: Row, result: CommandResult) -> Reading:
    """Here, outside the sandbox, which never learns what is expected."""
    if result.passed and matches(result.stdout.decode(errors="replace"), row.expect, exact=row.exact):
        return Reading(True, result.report())
    wanted = f"{'exactly ' if row.exact else ''}{clip(row.expect, SHOWN_CHARS)!r}"
    how = "printed" if result.passed else f"ended with exit status {result.exit_status}, and printed"
    return Reading(False, f"`{row.run}` should print {wanted}. It {how}:\n{clip(result.report(), SHOWN_CHARS)}")


def _with_hidden_test(files: Files, tests: dict[str, str], name: str) -> Files:
    """The one test, the buyer's helpers and data, and nothing of the delivery's that pytest would load unasked."""

    def is_needed(path: str) -> bool:
        is_imported = posixpath.splitext(posixpath.basename(path))[0] in tests[name]
        return path == name or is_imported or not project.holds_tests(path, tests[path])

    def loads_itself(path: str) -> bool:
        is_package = posixpath.basename(path) == "__init__.py" and (project.serves_tests(path) or "/" not in path)
        return is_package or posixpath.basename(path) == "conftest.py" or "__pycache__/" in path

    kept = {path: content for path, content in files.items() if not loads_itself(path)}
    return overlaid(kept, {path: text.encode() for path, text in tests.items() if is_needed(path)})


def _from_older_journal(world: World, check: Check) -> Reading | None:
    """A key once named only the command. Its result holds if the team has done nothing since."""
    if check.title != "Acceptance check":
        return None
    key = f"{ACCEPTANCE_STEP}:{hashlib.sha256(check.wording.encode()).hexdigest()[:16]}"
    for entry in reversed(world.recorder.entries()):
        if entry.key == key and isinstance(entry.event, Checked):
            return Reading(entry.event.passed, entry.event.output)
        if isinstance(entry.event, FileWritten | StepFinished):
            break
    return None
