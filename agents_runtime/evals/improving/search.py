"""The search's decisions. It runs nothing itself, so the command line and the store drive the same one.

Ask for `next_task`, do it, report with `measured` or `advised`, and save the record. Repeat until there is no task.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import format_usd
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.improving import coach, edits
from agents_runtime.evals.improving.failures import Failure
from agents_runtime.evals.improving.record import End, Fate, Record, Trial
from agents_runtime.evals.improving.splitting import drawn, split
from agents_runtime.evals.suite import Case
from agents_runtime.template import Team, reread_team

MAX_GENERATIONS = 10
MAX_PROPOSALS = 5
ASKS_PER_PROPOSAL = 2  # so an unusable one may be replaced
MENU_SIZE = 8
FAILURES_KEPT = 12
FAILURES_SHOWN = 3


@dataclass(frozen=True)
class Measure:
    team: Team
    cases: list[str]


@dataclass(frozen=True)
class Consult:
    """One run of the coach, under the cap of a case."""

    team: Team
    goal: str

    @property
    def digest(self) -> str:
        return drawn(self.team.text, self.goal).hex()


def begin(
    team: Team,
    cases: Sequence[Case],
    *,
    case_cap_micros: int,
    generations: int,
    proposals: int,
    held_out: int | None = None,
    seed: int = 0,
) -> Record:
    """Raises BadInput."""
    if not (1 <= generations <= MAX_GENERATIONS and 1 <= proposals <= MAX_PROPOSALS):
        raise BadInput(f"Ask for 1 to {MAX_GENERATIONS} generations, of 1 to {MAX_PROPOSALS} proposals each.")
    if case_cap_micros <= 0:
        raise BadInput("The cap for a case must be more than zero.")
    if not edits.offered(team, steps={step.id for step in team.walk()}, lines=()):
        raise BadInput(f"{team.label} has no prompt and no gate, so there is nothing to change.")
    return Record(
        split=split(cases, held_out=held_out, seed=seed),
        seed=seed,
        generations=generations,
        proposals=proposals,
        case_cap_micros=case_cap_micros,
        judge_cap_micros=max(case.judge_cap_micros for case in cases),
        trials=[Trial(generation=0, text=team.text)],
    )


def least_cap_micros(record: Record) -> int:
    """With this, the original is surely measured and the coach heard."""
    return record.reserve_micros + (len(record.split.tuning) + 1) * record.most_per_case_micros


def require_cap(record: Record, cap_micros: int) -> None:
    if cap_micros < (least := least_cap_micros(record)):
        each, reserve = format_usd(record.most_per_case_micros), format_usd(record.reserve_micros)
        raise BadInput(
            f"The cap must be at least {format_usd(least)}: a case may cost {each}, and {reserve} is kept for the "
            "confirmation. Raise it, or lower the cap for a case."
        )


def next_task(record: Record, *, left_micros: int) -> Measure | Consult | None:
    """Its worst case fits in what is left of the cap. Asking again before a report gives the same work."""
    affordable_runs = (left_micros - record.reserve_micros) // record.most_per_case_micros
    if not record.end and (task := _tuning(record, affordable_runs)):
        return task
    if record.verdict:
        return None
    return Measure(reread_team((record.best if record.before else record.original).text), record.split.held_out)


def measured(record: Record, results: Sequence[Result], failure_of: Callable[[Result], Failure]) -> None:
    """Takes a result for each case of the task."""
    if record.end:
        (record.after if record.before else record.before).extend(results)
        return
    trial = record.trials[-1]
    trial.passes |= {result.case: result.passed for result in results}
    trial.spent_micros += sum(result.spent_micros for result in results)
    failed = [result for result in results if not result.passed]
    trial.failures += map(failure_of, failed[: FAILURES_KEPT - len(trial.failures)])
    if trial is not record.original and _failures_to_drop(record, trial) <= 0:
        trial.fate, trial.text, trial.failures = Fate.DROPPED, "", []
    elif len(trial.passes) == len(record.split.tuning):
        trial.fate = Fate.KEPT


def advised(record: Record, outputs: Mapping[str, Any]) -> None:
    """Takes the outputs of the coach's run, however it ended."""
    name, words = coach.advice_in(outputs)
    edit = next((each for each in _menu(record) if each.name == name), None)
    trial = Trial(generation=record.generation, edit=name, change=edit.does if edit else "", words=words)
    try:
        if not edit or (edit.asks and not words):
            raise BadInput("The coach gave no usable answer.")
        coach.require_general(words, _shown(record))
        trial.text = edits.applied(reread_team(_parent(record).text), edit, words).text
    except BadInput as error:
        trial.fate, trial.problem = Fate.UNUSABLE, str(error)
    record.trials.append(trial)


def end_tuning(record: Record, why: End) -> None:
    """The best so far goes on to be confirmed."""
    if record.trials[-1].fate is Fate.OPEN:
        record.trials[-1].fate = Fate.CUT_SHORT
    record.end = record.end or why


def _tuning(record: Record, affordable_runs: int) -> Measure | Consult | None:
    if (trial := record.trials[-1]).fate is Fate.OPEN:
        if cases := _next_cases(record, trial, affordable_runs):
            return Measure(reread_team(trial.text), cases)
        end_tuning(record, End.CAP)
        return None
    while record.generation <= record.generations and not _wants_advice(record):
        record.generation += 1
    if not record.best.failures:
        record.end = End.NO_FAILURES
    elif record.generation > record.generations:
        record.end = End.GENERATIONS
    elif affordable_runs < 1:
        record.end = End.CAP
    return None if record.end else Consult(coach.team_for(_menu(record)), coach.goal_for(_shown(record)))


def _next_cases(record: Record, trial: Trial, affordable: int) -> list[str]:
    """No more than could decide it. Those that the best fails come first, since only there can it gain."""
    best = record.best
    chains = [chain for chain in record.split.chains if chain[0] not in trial.passes]
    chains.sort(key=lambda chain: all(best.passes.get(case) for case in chain))
    wanted = affordable if trial is record.original else _failures_to_drop(record, trial)
    cases: list[str] = []
    for chain in chains:
        if len(cases) >= wanted or len(cases) + len(chain) > affordable:
            break
        cases += chain
    return cases


def _failures_to_drop(record: Record, trial: Trial) -> int:
    """After this many more it could at most equal the best."""
    untried = len(record.split.tuning) - len(trial.passes)
    return trial.passed + untried - record.best.passed


def _parent(record: Record) -> Trial:
    return record.best_after(record.generation - 1)


def _wants_advice(record: Record) -> bool:
    fates = [trial.fate for trial in record.trials if trial.generation == record.generation]
    is_short = len(fates) - fates.count(Fate.UNUSABLE) < record.proposals
    return is_short and len(fates) < ASKS_PER_PROPOSAL * record.proposals and bool(_menu(record))


def _menu(record: Record) -> list[edits.Edit]:
    """Nothing is tried twice on one parent, except with new words in a new generation.

    The order is drawn anew each time, since a small model favours a place in a list.
    """
    parent = _parent(record)
    steps = {step for failure in parent.failures for step in failure.steps}
    lines = {line for failure in parent.failures for line in failure.lines}
    children = [trial for trial in record.trials if trial.generation > parent.generation]
    tried = {trial.edit for trial in children if trial.generation == record.generation or not trial.words}
    offered = edits.offered(reread_team(parent.text), steps=steps, lines=lines)
    untried = [each for each in offered if each.name not in tried]
    return sorted(untried, key=lambda each: drawn(record.seed, len(record.trials), each.name))[:MENU_SIZE]


def _shown(record: Record) -> list[Failure]:
    failures = _parent(record).failures
    return sorted(failures, key=lambda each: drawn(record.seed, len(record.trials), each.goal))[:FAILURES_SHOWN]
