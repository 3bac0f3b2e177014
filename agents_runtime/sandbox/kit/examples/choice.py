"""Chooses among drafts of one function by running them."""

import ast
import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass

from . import mutants, probes, trial
from .request import Example, Request

MAX_DRAFTS = 40
PROBE_S = 0.1
MAX_MUTANTS = 600
REPAIR_S = 10  # of processor time
ENOUGH_REPAIRS = 5


@dataclass(frozen=True)
class Tried:
    code: str
    passes: int  # of the examples; -1 if it does not load
    answers: tuple[str | None, ...]  # to the probes; None where it failed

    @property
    def varies(self) -> bool:
        return len(set(self.answers) - {None}) > 1

    def agreement(self, other: "Tried") -> int:
        return sum(mine == its for mine, its in zip(self.answers, other.answers, strict=True) if mine is not None)


@dataclass(frozen=True)
class Choice:
    code: str
    passes_all: bool
    votes: int  # the drafts that pass as many examples and give the same answers, itself among them


def choose(drafts: Sequence[str], request: Request, calls: Sequence[ast.Call], *, repair: bool) -> Choice:
    inputs = probes.like(calls)
    known = {code: _tried(code, request, inputs) for code in dict.fromkeys(drafts[:MAX_DRAFTS])}
    tried = [known[code] for code in drafts[:MAX_DRAFTS]]
    if repair and max(each.passes for each in tried) < len(request.examples):
        nearest = sorted(known.values(), key=lambda each: -each.passes)
        tried += [_tried(code, request, inputs) for code in _repairs(nearest, request)]
    most = max(each.passes for each in tried)
    leaders = [each for each in tried if each.passes == most]
    # A constant can pass a single example, and constants all agree.
    best = max(leaders, key=lambda each: (each.varies, sum(map(each.agreement, leaders))))
    votes = sum(each.answers == best.answers for each in leaders) if any(best.answers) else 1
    return Choice(best.code, most == len(request.examples), votes)


def _tried(code: str, request: Request, inputs: Sequence[Example]) -> Tried:
    passes = sum(outcome.passed for outcome in trial.outcomes(code, request.examples)) - 1
    answers = trial.outcomes(code, inputs, call_s=PROBE_S)[1:]
    return Tried(code, passes, tuple(each.shown if each.returned else None for each in answers))


def _repairs(drafts: Sequence[Tried], request: Request) -> list[str]:
    def spent_s() -> float:
        return sum(os.times()[:4])  # with that of the trials

    found, deadline = [], spent_s() + REPAIR_S
    for code in itertools.islice((code for draft in drafts for code in mutants.of(draft.code)), MAX_MUTANTS):
        if all(each.passed for each in trial.outcomes(code, request.examples, call_s=PROBE_S, to_first_miss=True)):
            found.append(code)
        if len(found) == ENOUGH_REPAIRS or spent_s() > deadline:
            break
    return found
