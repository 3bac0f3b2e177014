"""A buyer's secrets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Secret:
    host: str


def on_this_machine() -> list[Secret]:
    """Those of whoever uses the command line."""
    return []
