"""What one command's sandbox has beyond the standard tools."""

from collections.abc import Mapping

from agents_runtime.core.sandbox import Command
from agents_runtime.sandbox import toolchain


def for_command(command: Command, files: Mapping[str, bytes]) -> toolchain.Toolchain:
    """May install something, so it blocks."""
    return toolchain.load()
