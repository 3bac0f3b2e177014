"""Money in a team's file."""

from typing import Annotated

from pydantic import AfterValidator

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import parse_usd


def _above_zero(text: str) -> str:
    try:
        micros = parse_usd(text)
    except BadInput as error:
        raise ValueError(f"must be dollars. {error}") from error
    if not micros:
        raise ValueError("must be more than $0.")
    return text


# Never a template, so that a listing can state it.
Dollars = Annotated[str, AfterValidator(_above_zero)]
