"""What one command's sandbox has beyond the standard tools."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from agents_runtime.core.sandbox import Command, CommandResult, Offer
from agents_runtime.sandbox import changes, chromium, jail, packages, toolchain
from agents_runtime.workspace.folder import File, Folder

# Folders that bubblewrap makes of its own accord are closed to the user that root becomes, hence each --dir.
# Without a hosts file, a server could not listen on "localhost".
_BASE = ("--dir", "/opt", "--dir", "/etc", "--ro-bind", str(Path(__file__).with_name("hosts")), "/etc/hosts")


def offer() -> Offer:
    """Raises BadInput if an allow-list is malformed."""
    return Offer(chromium.program() is not None, tuple(packages.PYTHON.allowed()), tuple(packages.NODE.allowed()))


def for_command(command: Command, files: Mapping[str, bytes]) -> toolchain.Toolchain:
    """May install something, so it blocks."""
    standard = toolchain.load()
    browser = chromium.mounts() if command.browser else ()
    return replace(standard, mounts=(*_BASE, *standard.mounts, *browser, *packages.mounts(files)))


@contextmanager
def run(
    command: Command, files: Mapping[str, File], cancelled: threading.Event, on_channel: jail.OnChannel | None = None
) -> Iterator[tuple[CommandResult, Folder]]:
    """As `jail.run`, with the equipment that the command and its files ask for."""
    contents = {path: file.content for path, file in files.items()}
    tools = for_command(command, contents)
    if command.browser:
        command = replace(command, limits=chromium.with_room(command.limits))
    with jail.run(tools, command, files, cancelled, on_channel) as (result, workspace):
        screenshot = chromium.screenshot(workspace) if command.browser else None
        # A command that does without a refused package still passes.
        note = "" if result.passed else packages.shortfall(contents)
        result = replace(result, screenshot=screenshot, note=note)
        yield (
            changes.added_to(result, contents, workspace, command.limits) if command.keeps_files else result,
            workspace,
        )
