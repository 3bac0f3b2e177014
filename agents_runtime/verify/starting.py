"""Does it start? A command is run, a page or a server is opened in a browser, and a library is imported."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from agents_runtime.core.sandbox import Command, CommandResult, SandboxLimits
from agents_runtime.effects.world import World
from agents_runtime.sandbox.kit import project
from agents_runtime.verify import crashes
from agents_runtime.verify.checking import NO_BROWSER, TIMEOUT_S, Check, Reading, perform
from agents_runtime.verify.delivery import Delivery, Files, Finding, doubt, overlaid
from agents_runtime.workspace.shape import reads_port, shape_of

RUNNING_S = 5  # a program that lasts this long has started
PATIENCE_S = 30
MOST_MODULES = 10

_PYTHON_MODULE = re.compile(r"(?:src/)?(?!setup\.py|__)([A-Za-z_]\w*)(?:/__init__)?\.py")
_NODE_MODULE = re.compile(r"(?:src/|lib/)?[^/]+(?<!\.config)\.[cm]?js")
_ASK_SERVER = "import sys; sys.path.append('/opt'); from kit.front_page import main; main()"


async def check_start(world: World, delivery: Delivery) -> Finding | None:
    has_browser = world.sandbox.offer.has_browser
    for check in _checks(delivery.files, has_browser=has_browser):
        reading = await perform(world, check)
        if reading.facts.get("start") == "needs_more":
            return doubt(f"It needs a screen, a terminal or a network to start: {crashes.error_in(reading.output)}")
        if reading.facts.get("has_no_page"):
            return None
        if not reading.passed:
            if await _failed_before(world, delivery, check, reading):
                return doubt(f"It did not start before this change either: {crashes.error_in(reading.output)}")
            fault = "The page does not load cleanly" if check.command.browser else "It does not start"
            return Finding(f"{fault}: {reading.output}")
    if is_web(delivery.files) and not has_browser:
        return doubt(f"The page was not opened, because {NO_BROWSER}.")
    if _has_fixed_port(delivery.files):
        return doubt("The server's page was not opened, because it does not take its port from $PORT.")
    return None


def is_web(files: Files) -> bool:
    shape = shape_of(files)
    return shape.kind != "command" if shape else _site(files) is not None


def _checks(files: Files, *, has_browser: bool) -> Iterator[Check]:
    shape = shape_of(files)
    if shape and shape.kind == "server" and not _has_fixed_port(files):
        yield _asking(files, shlex.join(shape.argv))
        yield from [_opening(files, "--serve", shlex.join(shape.argv))] if has_browser else []
    elif shape and shape.kind != "page":
        yield _running("It starts", shape.argv, files)
    elif site := files if shape else _site(files):
        yield from [_opening(site)] if has_browser else []
    else:
        for path in [path for path in sorted(files) if project.is_program(path) and _importing(path)][:MOST_MODULES]:
            yield _running(f"{path} can be imported", _importing(path), files)


def _site(files: Files) -> Files | None:
    """For a page that has another name or is in a folder: the files as they would be if it were index.html."""
    pages = [path for path in files if path.endswith(project.PAGES) and project.is_program(path)]
    if len(pages) > 1:
        pages = [path for path in pages if posixpath.basename(path) == "index.html"]
    if len(pages) != 1 or any(path.endswith(".py") and project.is_program(path) for path in files):
        return None
    folder = pages[0].removesuffix(posixpath.basename(pages[0]))
    beside = {path.removeprefix(folder): content for path, content in files.items() if path.startswith(folder)}
    return overlaid(files, {**beside, "index.html": files[pages[0]]})


def _importing(path: str) -> tuple[str, ...]:
    if module := _PYTHON_MODULE.fullmatch(path):
        return ("python", "-c", f"import sys; sys.path.append('src'); __import__('{module[1]}')")
    return ("node", f"./{path}") if _NODE_MODULE.fullmatch(path) else ()


def _has_fixed_port(files: Files) -> bool:
    shape = shape_of(files)
    return shape is not None and shape.kind == "server" and not reads_port(_code(files))


def _code(files: Files) -> bytes:
    return b"\n".join(content for path, content in files.items() if project.is_program(path))


def _running(title: str, argv: tuple[str, ...], files: Files) -> Check:
    def read(result: CommandResult) -> Reading:
        start = crashes.classify(result, _code(files))
        output = result.report() if result.exceeded != "time" else f"It was still running after {RUNNING_S} seconds."
        if start == "started" and result.exit_status and not result.exceeded:
            output += "\n[It wants arguments or input, and was given none.]"
        return Reading(start == "started", output, {"start": start})

    return Check(title, shlex.join(argv), Command(argv, limits=SandboxLimits(timeout_s=RUNNING_S)), files, read)


def _asking(files: Files, server: str) -> Check:
    def read(result: CommandResult) -> Reading:
        return Reading(result.passed, result.report(), {"has_no_page": b"no page to open" in result.stdout})

    command = Command(("python", "-I", "-c", _ASK_SERVER, server), limits=SandboxLimits(timeout_s=TIMEOUT_S))
    return Check("The server starts", server, command, files, read)


def _opening(files: Files, *serving: str) -> Check:
    argv = ("browse", *serving)
    command = Command((*argv, "--patience", str(PATIENCE_S)), limits=SandboxLimits(timeout_s=TIMEOUT_S), browser=True)
    return Check("The page loads with no console error", shlex.join(argv), command, files)


def _complaints(output: str) -> list[str]:
    return [line for line in output.splitlines() if line.startswith(("FAILED", "Error: "))]


async def _failed_before(world: World, delivery: Delivery, check: Check, reading: Reading) -> bool:
    """Whether the project came with this fault, in a file that the team left alone."""
    places = [path for path in re.findall(r"/workspace/([^\s\":]+)", reading.output) if path in delivery.files]
    innermost = places[:1] if "\nNode.js v" in reading.output else places[-1:]
    culprits = innermost or [path for path in delivery.files if path in "".join(_complaints(reading.output))]
    if not delivery.before or any(map(delivery.is_touched, culprits)):
        return False
    for earlier in _checks(delivery.before, has_browser=world.sandbox.offer.has_browser):
        if earlier.wording == check.wording:
            was = await perform(world, replace(earlier, title=f"Before the change: {earlier.title}"))
            return not was.passed and _gist(reading.output) <= _gist(was.output)
    return False


def _gist(output: str) -> set[str]:
    """Without the numbers, which hold ports and lines."""
    return {re.sub(r"\d+", "", line) for line in _complaints(output) or [crashes.error_in(output)]}
