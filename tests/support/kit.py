"""Runs a tool of the sandbox's kit on a small project."""

import textwrap

from agents_runtime.core.sandbox import Command
from agents_runtime.sandbox.bubblewrap import Bubblewrap


def encoded(files):
    return {path: textwrap.dedent(text).lstrip("\n").encode() for path, text in files.items()}


async def tool(files, *argv, stdin=""):
    result = await Bubblewrap().run(Command(argv, stdin.encode()), encoded(files))
    assert result.stderr == b""
    return result.exit_status, result.stdout.decode()
