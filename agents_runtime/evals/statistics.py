"""How sure a pass rate is, and whether two teams really differ."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from agents_runtime.evals.attempts import Result

Z_95 = 1.959964
CHANCE = 0.05


def interval(passed: int, total: int) -> tuple[float, float]:
    """Wilson's, at 95%. Unlike the usual one it holds for few cases, and for none or all of them passing."""
    if not total:
        return 0.0, 1.0
    centre = passed + Z_95**2 / 2
    spread = Z_95 * math.sqrt(passed * (total - passed) / total + Z_95**2 / 4)
    low, high = ((centre + sign * spread) / (total + Z_95**2) for sign in (-1, 1))
    return low if passed else 0.0, high if passed < total else 1.0


@dataclass(frozen=True)
class Difference:
    """Between two teams, on the cases that both tried."""

    gained: int  # passed by the one, and not by the other
    lost: int

    @classmethod
    def between(cls, one: Iterable[Result], other: Iterable[Result]) -> "Difference":
        others = {result.case: result.passed for result in other}
        differing = [result.passed for result in one if others.get(result.case, result.passed) != result.passed]
        return cls(gained=differing.count(True), lost=differing.count(False))

    @property
    def p_value(self) -> float:
        """Of McNemar's exact test, two-sided: how often equal teams would differ by as much."""
        differing = self.gained + self.lost
        as_uneven = sum(math.comb(differing, fewer) for fewer in range(min(self.gained, self.lost) + 1))
        return min(1.0, 2 * as_uneven / (1 << differing))

    @property
    def is_beyond_chance(self) -> bool:
        return self.p_value < CHANCE
