"""All that a search has done so far. It is stored, so a field may be added but never changed."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from agents_runtime.evals.attempts import Result
from agents_runtime.evals.improving.failures import Failure
from agents_runtime.evals.improving.splitting import Split
from agents_runtime.evals.statistics import Difference

FORMAT = 1


class Fate(StrEnum):
    OPEN = "open"  # being measured
    KEPT = "kept"  # the best until then
    DROPPED = "dropped"  # it could not pass more than the best
    UNUSABLE = "unusable"
    CUT_SHORT = "cut_short"  # by the end of the tuning


class End(StrEnum):
    """Why the tuning ended."""

    GENERATIONS = "generations"
    NO_FAILURES = "no_failures"
    CAP = "cap"
    ASKED = "asked"


class Verdict(StrEnum):
    GAIN = "gain"
    NO_REAL_GAIN = "no_real_gain"


class Trial(BaseModel):
    """One version of the team on the tuning cases. The original is generation 0."""

    model_config = ConfigDict(defer_build=True)

    generation: int
    fate: Fate = Fate.OPEN
    edit: str = ""  # its name
    change: str = ""  # in words
    words: str = ""  # the coach's
    problem: str = ""  # that made it unusable
    passes: dict[str, bool] = {}  # by case
    spent_micros: int = 0  # on those cases
    # Only while it is open or kept.
    text: str = ""
    failures: list[Failure] = []

    @property
    def passed(self) -> int:
        return sum(self.passes.values())


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format: int = FORMAT
    split: Split
    seed: int
    generations: int
    proposals: int  # to measure in each generation
    case_cap_micros: int  # also that of a run of the coach
    judge_cap_micros: int = 0  # on top of it, if a model judges the cases
    trials: list[Trial]
    generation: int = 1
    end: End | None = None
    # On the held-out cases.
    before: list[Result] = []
    after: list[Result] = []

    @property
    def original(self) -> Trial:
        return self.trials[0]

    @property
    def best(self) -> Trial:
        return self.best_after(self.generation)

    def best_after(self, generation: int) -> Trial:
        kept = [trial for trial in self.trials if trial.fate is Fate.KEPT and trial.generation <= generation]
        return kept[-1] if kept else self.original

    @property
    def lineage(self) -> list[Trial]:
        """The proposals that the best version is made of: the winner of each generation that had one."""
        return list({trial.generation: trial for trial in self.trials[1:] if trial.fate is Fate.KEPT}.values())

    @property
    def has_winner(self) -> bool:
        return self.best is not self.original

    @property
    def most_per_case_micros(self) -> int:
        return self.case_cap_micros + self.judge_cap_micros

    @property
    def reserve_micros(self) -> int:
        """The most that the confirmation can cost. Tuning never touches it."""
        return 2 * len(self.split.held_out) * self.most_per_case_micros

    @property
    def difference(self) -> Difference:
        return Difference.between(self.after, self.before)

    @property
    def verdict(self) -> Verdict | None:
        """None until it is over."""
        if not self.end or (self.has_winner and not (self.before and self.after)):
            return None
        is_gain = self.difference.gained > self.difference.lost and self.difference.is_beyond_chance
        return Verdict.GAIN if is_gain else Verdict.NO_REAL_GAIN
