"""Money is a whole number of millionths of a US dollar ("micros"), never a float."""

import re
from dataclasses import dataclass

from agents_runtime.core.errors import BadInput

MICROS_PER_USD = 1_000_000
MAX_MICROS = 1_000_000 * MICROS_PER_USD
TOKENS_PER_RATE = 1_000_000

_AMOUNT = re.compile(r"\$?(?=\.?\d)(\d{0,12})(?:\.(\d{0,6})0*)?", re.ASCII)


def parse_usd(text: str) -> int:
    """Reads dollars as a person types them. A comma is refused: 1,500 means different sums in different places."""
    match = _AMOUNT.fullmatch(text.strip())
    if not match:
        raise BadInput(f"{text[:40]!r} is not an amount in dollars. Write it like 0.50, with at most six decimals.")
    micros = int(match[1] or 0) * MICROS_PER_USD + int((match[2] or "").ljust(6, "0"))
    if micros > MAX_MICROS:
        raise BadInput(f"{text.strip()} is too large. The most is {format_usd(MAX_MICROS)}.")
    return micros


def format_usd(micros: int) -> str:
    """Shows an amount exactly, so that displayed lines add up to a displayed total."""
    dollars, fraction = divmod(abs(micros), MICROS_PER_USD)
    decimals = f"{fraction:06d}".rstrip("0").ljust(2, "0")
    return f"{'-' if micros < 0 else ''}${dollars:,}.{decimals}"


@dataclass(frozen=True)
class Usage:
    """Tokens that a call used. The four kinds do not overlap."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


@dataclass(frozen=True)
class Price:
    """Micros per million tokens. A nominal price stands for a model that nobody bills for."""

    input: int
    output: int
    cache_read: int
    cache_write: int
    nominal: bool = False

    @classmethod
    def flat(cls, *, input: int, output: int, nominal: bool = False) -> "Price":
        return cls(input=input, output=output, cache_read=input, cache_write=input, nominal=nominal)

    def cost_micros(self, usage: Usage) -> int:
        return _round_up(
            usage.input_tokens * self.input
            + usage.output_tokens * self.output
            + usage.cache_read_tokens * self.cache_read
            + usage.cache_write_tokens * self.cache_write
        )

    def worst_case_micros(self, *, prompt_tokens: int, output_tokens: int) -> int:
        return _round_up(prompt_tokens * self._dearest_input + output_tokens * self.output)

    def affordable_output_tokens(self, *, micros: int, prompt_tokens: int, at_most: int) -> int:
        """The longest reply whose worst case fits in `micros`; 0 if the prompt alone does not."""
        left = micros * TOKENS_PER_RATE - prompt_tokens * self._dearest_input
        if left < 0:
            return 0
        return min(at_most, left // self.output) if self.output else at_most

    @property
    def _dearest_input(self) -> int:
        return max(self.input, self.cache_read, self.cache_write)


def _round_up(token_micros: int) -> int:
    return -(-token_micros // TOKENS_PER_RATE)
