"""A whole number in a team file: written out, or an expression, so that a buyer's choice can set it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import PlainValidator

from agents_runtime.language.bounds import RenderError
from agents_runtime.language.rendering import Expression


@dataclass(frozen=True)
class Count:
    given: int | Expression
    least: int = 1
    most: int = 1

    @property
    def expression(self) -> Expression | None:
        return None if isinstance(self.given, int) else self.given

    def evaluate(self, values: Mapping[str, Any]) -> int:
        if isinstance(self.given, int):
            return self.given
        text = str(self.given.evaluate(values))
        if not (re.fullmatch(r"[0-9]{1,9}", text) and self.least <= int(text) <= self.most):
            raise RenderError(f"{self.given.source} is not a whole number from {self.least} to {self.most:,}")
        return int(text)


def between(least: int, most: int) -> PlainValidator:
    """For a field such as `turns: Annotated[Count, between(1, 100)] = Count(6)`."""

    def read(given: Any) -> Count:
        text = str(given).strip()
        if re.fullmatch(r"\+?[0-9]{1,9}(\.0*)?", text) and least <= float(text) <= most:
            return Count(int(float(text)))
        if isinstance(given, str) and re.match(r"[^\W\d]|[{(]", text):
            return Count(Expression(text), least, most)
        raise ValueError(f"must be a whole number from {least} to {most:,}, or an expression that gives one.")

    return PlainValidator(read)
