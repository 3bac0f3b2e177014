"""The tools that work in the sandbox or on the run's files."""

from agents_runtime.core.tools import Toolbox


def tools() -> Toolbox:
    return Toolbox()
