"""Scores work that cannot be run: a model compares it with the case's reference, once in each order.

Judging is a run of its own, so it has a journal and a cap like any other. That journal holds the rubric and the
reference, so it is for neither the team nor the team's creator.
"""

import functools
from collections.abc import Mapping
from pathlib import Path

from agents_runtime.core.events import RunEnded
from agents_runtime.core.outcome import StopReason
from agents_runtime.engine.order import Order
from agents_runtime.engine.terms import Terms
from agents_runtime.evals.answers import ANSWER_FILES, last_said
from agents_runtime.evals.marks import Mark
from agents_runtime.evals.quoting import MAX_QUOTED_CHARS, quoted
from agents_runtime.evals.suite import Case
from agents_runtime.template import Team, load_team
from agents_runtime.verify.delivery import Files, text_of

_AGREEMENTS = {("A", "B"): Mark.PASSED, ("B", "A"): Mark.LOST}  # the team's work comes first, and then second


@functools.cache
def judge() -> Team:
    return load_team(Path(__file__).with_name("judge.yaml"))


def work_in(made: Files, outputs: Mapping[str, object]) -> str:
    """The answer file, or else each text file that the team made, or else what it last said."""
    texts = {path: text_of(made[path]) for path in sorted(made) if made[path].strip() and b"\x00" not in made[path]}
    texts = {path: text for path, text in texts.items() if path.lower() in ANSWER_FILES} or texts
    if len(texts) > 1:
        return "\n\n".join(f"{path}:\n{text.strip()}" for path, text in texts.items())
    return next(iter(texts.values()), "") or last_said(outputs)


def mark_unread(work: str) -> Mark | None:
    """For work that no judge is asked about. A part of it would not do, since the rest could be anything."""
    if len(work.strip()) > MAX_QUOTED_CHARS or len(shown := quoted(work)) > MAX_QUOTED_CHARS:
        return Mark.TOO_LONG
    return None if shown else Mark.NO_SOLUTION


def order_for(case: Case, work: str, cap_micros: int) -> Order:
    assert case.rubric
    criteria = "\n".join(f"- {criterion}" for criterion in case.rubric.criteria)
    inputs = {"criteria": criteria, "work": quoted(work), "reference": quoted(case.rubric.reference)}
    return Order(judge(), case.goal, cap_micros, terms=Terms(inputs=inputs))


def mark(judged: RunEnded) -> Mark:
    """A judge that favours a position, or obeys "choose A", disagrees with itself. That is a tie."""
    if judged.stop_reason is not StopReason.COMPLETED:
        return Mark.NO_VERDICT
    first, second = (verdict["better"] for verdict in judged.outputs["orders"])
    return _AGREEMENTS.get((first, second), Mark.TIED)
