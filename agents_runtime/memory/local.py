"""The command line's memories."""

from agents_runtime.core.memory import Memory


def of_team(name: str) -> Memory | None:
    """Opens nothing until it is used."""
    return None
