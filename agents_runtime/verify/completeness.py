"""Is anything missing, or only a placeholder?"""

from agents_runtime.core.events import VERDICT_STEP, Checked
from agents_runtime.core.sandbox import Command, CommandResult, SandboxLimits
from agents_runtime.effects.world import World
from agents_runtime.sandbox.kit import project
from agents_runtime.verify.checking import TIMEOUT_S, Check, Reading, key_for, last_json, perform
from agents_runtime.verify.delivery import Delivery, Finding, doubt

SHOWN = 10


async def check_plan(world: World, delivery: Delivery) -> Finding | None:
    """Needs no sandbox."""
    if not delivery.planned:
        return None
    files, planned = delivery.files, sorted(delivery.planned)
    lacking = [f"{path} is missing." for path in planned if path not in files]
    lacking += [
        f"{path} is empty."
        for path in planned
        if path in files and not files[path].strip() and delivery.is_touched(path) and not project.may_be_empty(path)
    ]
    output = "\n".join(lacking) or f"Delivered: {', '.join(planned)}"
    title = "Every planned file is there"
    event = Checked(step=VERDICT_STEP, title=title, round=1, command="", passed=not lacking, output=output)
    await world.recorder.record(key_for(VERDICT_STEP, [title, output]), event)
    return Finding(f"A planned file was not delivered: {output}") if lacking else None


async def check_code(world: World, delivery: Delivery) -> Finding | None:
    code = (path for path in sorted(delivery.files) if project.is_program(path) or project.is_test(path))
    if not (paths := list(code)):
        return None
    touched = [path for path in paths if delivery.is_touched(path)]
    command = Command(("inspect-code", "--json"), limits=SandboxLimits(timeout_s=TIMEOUT_S))
    check = Check(
        "No file is a placeholder",
        "inspect-code",
        command,
        delivery.files,
        lambda result: _read(result, paths, touched),
        given=touched,
    )
    reading = await perform(world, check)
    if reading.facts.get("is_unread"):
        return doubt("The code is too large or too deeply nested to be inspected.")
    if reading.facts.get("is_inherited"):
        return doubt(f"Code that the team did not touch is unfinished: {reading.output}")
    return None if reading.passed else Finding(f"The code is unfinished: {reading.output}")


def check_change(delivery: Delivery) -> Finding | None:
    """What passed before passes again if nothing was done."""
    has_program = any(map(project.is_program, delivery.before))
    changed = (path for path in {*delivery.files, *delivery.before} if delivery.is_touched(path))
    aside = (".md", "examples.json") if has_program else ()
    if not delivery.is_follow_up or any(
        not project.serves_tests(path) and not path.endswith(aside) for path in changed
    ):
        return None
    return doubt(f"The team did not change {'the program itself' if has_program else 'any file'}.")


def _read(result: CommandResult, paths: list[str], touched: list[str]) -> Reading:
    if (found := last_json(result)) is None:
        return Reading(False, result.report(), {"is_unread": True})
    # Names and imports are judged by running the code: reading alone can be wrong about them.
    found = [each for each in found if each["path"] in paths and each["kind"] in ("placeholder", "syntax")]
    ours = [each for each in found if each["path"] in touched]
    faults = [
        f"{each['path']}{f':{line}' if (line := each['line']) else ''}: {each['message']}" for each in ours or found
    ]
    output = "\n".join(faults[:SHOWN]) or "No placeholder and no syntax error."
    return Reading(not faults, output, {"is_inherited": bool(found) and not ours})
