"""The platform's verdict as the run page explains it."""

from dataclasses import dataclass

from agents_runtime.core.events import ACCEPTANCE_STEP, VERDICT_STEP, Checked
from agents_runtime.core.outcome import StopReason, Verdict
from marketplace.runs import queries
from marketplace.web.viewing import Viewing

_MEANINGS = {
    Verdict.VERIFIED: "The buyer's own acceptance checks passed on the final files.",
    Verdict.SELF_TESTED: (
        "It starts, no planned file is missing or a placeholder, and its own tests pass, and fail once its code is "
        "gutted. The team wrote those tests, so they may not cover all that was asked."
    ),
    Verdict.FAILED: "A check of the final files found a fault.",
    Verdict.UNCHECKED: "No fault was found, but no tests or acceptance checks could show that it works.",
}
_NOT_REACHED = "The run ended before AgentStore could finish checking its files."


@dataclass(frozen=True)
class Evidence:
    seq: int
    check: Checked

    @property
    def is_buyers(self) -> bool:
        return self.check.step == ACCEPTANCE_STEP


@dataclass(frozen=True)
class Panel:
    meaning: str
    evidence: list[Evidence]


def panel(viewing: Viewing) -> Panel | None:
    run = viewing.run
    if run.ended_at is None:
        return None
    evidence = [
        Evidence(moment.seq, viewing.check(moment.event))
        for moment in queries.moments(run, types=("check",))
        if isinstance(moment.event, Checked) and moment.event.step in (VERDICT_STEP, ACCEPTANCE_STEP)
    ]
    was_cut_short = run.verdict == Verdict.UNCHECKED and run.stop_reason != StopReason.COMPLETED
    return Panel(_NOT_REACHED if was_cut_short else _MEANINGS[Verdict(run.verdict)], evidence)
