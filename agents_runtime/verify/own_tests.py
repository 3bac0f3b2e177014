"""Do the delivery's own tests pass, and do they test anything?"""

from agents_runtime.effects.world import World
from agents_runtime.sandbox.kit import project
from agents_runtime.verify import regression
from agents_runtime.verify.checking import NO_BROWSER, Reading, perform
from agents_runtime.verify.delivery import Delivery, Finding, doubt
from agents_runtime.verify.suites import Suite, Tally, file_of

GUTTED_TEST_TIMEOUT_S = 20


async def check_own_tests(world: World, delivery: Delivery) -> Finding | None:
    suite = Suite.of(delivery.files)
    if not suite.tests:
        return None
    if suite.browses and not world.sandbox.offer.has_browser:
        return doubt(f"Its tests were not run, because they use a browser and {NO_BROWSER}.")
    are_inherited = not any(map(delivery.is_touched, suite.tests))
    real = await perform(world, suite.check(world.sandbox.offer, "Its tests pass"))
    if not real.passed:
        if await _failed_before(world, delivery, real.facts["failed"], are_inherited=are_inherited):
            return doubt("Some of the project's tests did not pass before this change, and still do not.")
        return Finding(f"Its tests do not pass: {real.output}")
    if not any(_is_guttable(path, content) for path, content in delivery.files.items()):
        return doubt("It has tests, but no program for them to test.")
    gutted = await _on_gutted_code(world, suite, real.facts["asserting"])
    if gutted.passed:
        return None
    return Finding(f"Its tests show nothing. {gutted.output}", is_fault=not are_inherited)


def _is_guttable(path: str, content: bytes) -> bool:
    is_script = (path.endswith(".sh") or content.startswith(b"#!")) and not project.serves_tests(path)
    return project.is_program(path) or (is_script and project.is_own(path))


async def _on_gutted_code(world: World, suite: Suite, asserting: list[str]) -> Reading:
    def conclude(tally: Tally) -> Reading:
        # Gutting makes many a test crash, so a failure counts only from a test that asserts something.
        if not asserting:
            return Reading(False, "No test asserts anything that could be false.")
        if noticed := sorted(set(asserting) - set(tally.passed)):
            return Reading(True, f"{len(noticed)} of {len(asserting)} noticed, such as {noticed[0]}.")
        return Reading(False, "Every test that asserts something still passes when the program's code is removed.")

    title = "Its tests fail once the code is gutted"
    return await perform(
        world,
        suite.check(
            world.sandbox.offer, title, "--gutted", conclude=conclude, given=asserting, timeout_s=GUTTED_TEST_TIMEOUT_S
        ),
    )


async def _failed_before(world: World, delivery: Delivery, failed: list[str], *, are_inherited: bool) -> bool:
    if any(delivery.is_touched(file_of(test)) for test in failed) or not (failed or are_inherited):
        return False
    was = await regression.baseline(world, delivery)
    return was is not None and not was.facts["is_clean"] and set(failed) <= set(was.facts["failed"])
