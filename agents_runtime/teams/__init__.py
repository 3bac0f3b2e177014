"""The built-in teams. They use only what any creator can."""

import functools
from pathlib import Path

from agents_runtime.template import Team, load_team

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


@functools.cache
def built_in(name: str) -> Team:
    return load_team(_FOLDER / f"{name}.yaml")
