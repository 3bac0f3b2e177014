"""What a race shows. Only the buyer's checks can name a winner: a team's own tests, its cost and its speed cannot."""

from dataclasses import dataclass
from enum import StrEnum

from agents_runtime.core.hiring import OUTAGES
from agents_runtime.core.outcome import StopReason, Verdict
from marketplace.races.models import Race
from marketplace.races.queries import names_of
from marketplace.runs.models import Run


class State(StrEnum):
    RUNNING = "running"
    WON = "won"
    DRAW = "draw"
    NEITHER = "neither"
    UNDECIDED = "undecided"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Result:
    state: State
    headline: str
    reason: str  # in the store's words, so it quotes no withheld work
    winner: Run | None = None


_NO_CHECKS = "You gave no acceptance checks, so nothing shows which team did what you asked."
_NOT_ITS_DOING = {
    StopReason.STOPPED: "{} was stopped before it could be judged.",
    StopReason.COMPLETED: "Your checks could not settle whether the delivery of {} works.",
    **dict.fromkeys(OUTAGES, "{} was cut short by the store or the model's provider."),
}
_SHORTCOMINGS = {
    StopReason.ACCEPTANCE_FAILED: "{} failed your checks.",
    StopReason.DELIVERY_FAULTY: "AgentStore found a fault in the files of {}.",
    StopReason.CAP_REACHED: "{} reached its cap before it finished.",
    StopReason.TIME_LIMIT: "{} ran out of time.",
}


def result_of(race: Race) -> Result:
    names = dict(zip(race.runs, names_of(run.version for run in race.runs), strict=True))
    if not race.first.had_checks:
        if race.is_live:
            return Result(State.RUNNING, "The race is on", "You gave no acceptance checks, so it will have no winner.")
        return Result(State.UNCHECKED, "No winner: nothing was checked against your goal", _NO_CHECKS)

    story = " ".join(_how_it_went(run).format(name) for run, name in names.items())
    passed = [run for run in race.runs if run.verdict == Verdict.VERIFIED]
    if race.is_live:
        return Result(State.RUNNING, "The race is on", story)
    if len(passed) == len(race.runs):
        cheaper, dearer = sorted(passed, key=lambda run: run.paid_micros)
        saving = f" You paid less for {names[cheaper]}." if cheaper.paid_micros < dearer.paid_micros else ""
        return Result(State.DRAW, "A draw", f"Both passed your checks.{saving}")
    if any(run.stop_reason in _NOT_ITS_DOING for run in race.runs if run not in passed):
        return Result(State.UNDECIDED, "No winner: they were not both judged", story)
    if not passed:
        return Result(State.NEITHER, "No winner: neither was verified", story)
    return Result(State.WON, f"{names[passed[0]]} wins", story, winner=passed[0])


def _how_it_went(run: Run) -> str:
    if run.ended_at is None:
        return "{} has not finished."
    if run.verdict == Verdict.VERIFIED:
        return "{} passed your checks."
    return (_NOT_ITS_DOING | _SHORTCOMINGS).get(StopReason(run.stop_reason), "{} failed before it could be checked.")
