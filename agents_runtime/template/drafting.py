"""Tools for a team that writes teams."""

from agents_runtime.core.tools import Tool


def local_tools() -> list[Tool]:
    return []
