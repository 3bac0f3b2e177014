"""After a change, the tests that passed before it must still pass, as they were then written."""

import posixpath

from agents_runtime.effects.world import World
from agents_runtime.sandbox.kit import project
from agents_runtime.verify.checking import NO_BROWSER, Reading, perform
from agents_runtime.verify.delivery import Delivery, Files, Finding, doubt, overlaid
from agents_runtime.verify.suites import Suite, Tally, file_of

SHOWN = 3


async def check_old_tests(world: World, delivery: Delivery) -> Finding | None:
    old = Suite.of(delivery.before)
    if not delivery.keep_old_tests or not old.tests:
        return None
    if old.browses and not world.sandbox.offer.has_browser:
        return doubt(f"The earlier tests were not run, because they use a browser and {NO_BROWSER}.")
    was = await baseline(world, delivery)
    if not was or not (required := was.facts["passed"]):
        return None

    def conclude(tally: Tally) -> Reading:
        if not (broken := sorted(set(required) - set(tally.passed))):
            return Reading(True, f"All {len(required)} still pass.")
        reasons = (tally.failed.get(test) or tally.failed.get(file_of(test)) or "It did not run." for test in broken)
        shown = [f"{test}\n{reason}" for test, reason in zip(broken[:SHOWN], reasons, strict=False)]
        return Reading(False, "\n".join([f"{len(broken)} of {len(required)} no longer pass.", *shown]))

    suite = Suite(_with_old_tests(delivery), old.tests)
    now = await perform(
        world, suite.check(world.sandbox.offer, "The earlier tests still pass", conclude=conclude, given=required)
    )
    return None if now.passed else Finding(f"The change breaks earlier tests: {now.output}")


async def baseline(world: World, delivery: Delivery) -> Reading | None:
    """How the tests stood before the change. It only takes note, so it always passes."""

    def conclude(tally: Tally) -> Reading:
        is_clean = bool(tally.passed) and not tally.failed
        return Reading(True, tally.report, {"passed": tally.passed, "failed": list(tally.failed), "is_clean": is_clean})

    old = Suite.of(delivery.before)
    title = "Before the change: which tests passed"
    return await perform(world, old.check(world.sandbox.offer, title, conclude=conclude)) if old.tests else None


def _with_old_tests(delivery: Delivery) -> Files:
    """Data goes back to its old content if it is the tests' and the old program never named it."""
    before = delivery.before
    tests = b"\n".join(content for path, content in before.items() if _is_test_code(path))
    program = b"\n".join(content for path, content in before.items() if project.is_program(path))

    def is_test_data(path: str) -> bool:
        name = posixpath.basename(path).encode()
        return not path.endswith(project.CODE) and (project.serves_tests(path) or name in tests) and name not in program

    new = {path: content for path, content in delivery.files.items() if not _is_test_code(path)}
    return overlaid(new, {path: before[path] for path in before if _is_test_code(path) or is_test_data(path)})


def _is_test_code(path: str) -> bool:
    return project.serves_tests(path) and path.endswith(project.CODE)
