"""Divides cases into those that a team is tuned on and those that are held out to confirm a gain."""

import hashlib
import itertools
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from agents_runtime.core.errors import BadInput
from agents_runtime.evals.attempts import in_series
from agents_runtime.evals.statistics import Difference
from agents_runtime.evals.suite import Case

MIN_TUNING = 2
# With fewer, chance could explain even a gain on every one of them.
MIN_HELD_OUT = next(count for count in itertools.count(1) if Difference(gained=count, lost=0).is_beyond_chance)


class Split(BaseModel):
    """Of cases' ids."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    chains: list[list[str]]  # for tuning. Each is a series, or one case.
    held_out: list[str]

    @property
    def tuning(self) -> list[str]:
        return [case for chain in self.chains for case in chain]


def split(cases: Sequence[Case], *, held_out: int | None = None, seed: int = 0) -> Split:
    """By default half are held out. A series stays whole, which may leave fewer. Raises BadInput."""
    wanted = max(MIN_HELD_OUT, len(cases) // 2) if held_out is None else held_out
    chains = [[case.id for case in chain] for chain in in_series(cases)]
    held: set[str] = set()
    for chain in sorted(chains, key=lambda chain: drawn(seed, chain[0])):
        if len(held) + len(chain) <= wanted:
            held.update(chain)
    if len(held) < MIN_HELD_OUT or len(cases) - len(held) < MIN_TUNING:
        raise BadInput(
            f"That leaves {len(cases) - len(held)} cases to tune on and holds out {len(held)}. It takes at least "
            f"{MIN_TUNING} and {MIN_HELD_OUT}, and a series cannot be divided. Use more, or hold out another number."
        )
    tuning = [chain for chain in chains if chain[0] not in held]
    return Split(chains=tuning, held_out=[case.id for case in cases if case.id in held])


def drawn(*names: object) -> bytes:
    """A key that shuffles, the same way in every version of Python."""
    return hashlib.sha256(repr(names).encode()).digest()
