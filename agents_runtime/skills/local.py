"""The command line's skills."""

from agents_runtime.core.skills import Registry


def registry() -> Registry | None:
    """Opens nothing until it is used."""
    return None
