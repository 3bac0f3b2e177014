"""Reads the values of options, and names the option in any complaint."""

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import parse_usd


def dollars(text: str, option: str) -> int:
    try:
        return parse_usd(text)
    except BadInput as error:
        raise BadInput(f"{option}: {error}") from error


def pairs(typed: list[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in typed):
        if not equals:
            raise BadInput(f"--input {name[:80]!r} is not of the form NAME=VALUE.")
        if given.setdefault(name, value) != value:
            raise BadInput(f"--input gives {name[:80]!r} two values. Keep one.")
    return given
