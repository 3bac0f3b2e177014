"""A search in words, the same at a terminal and on a page."""

import difflib

from agents_runtime.core.money import format_usd
from agents_runtime.evals import figures
from agents_runtime.evals.improving.record import End, Fate, Record, Trial, Verdict
from agents_runtime.evals.statistics import interval

_ENDS = {
    End.GENERATIONS: "No proposal passed more of the tuning cases than the original.",
    End.NO_FAILURES: "The original passes every tuning case, so there is no failure to learn from.",
    End.CAP: "The cap ended the tuning before any proposal had passed more cases than the original.",
    End.ASKED: "You ended the tuning before any proposal had passed more cases than the original.",
}


def curve(record: Record) -> list[int]:
    """How many tuning cases the best version passed after each generation, from the original's on."""
    if record.original.fate is not Fate.KEPT:
        return []
    return [record.best_after(generation).passed for generation in range(record.trials[-1].generation + 1)]


def diff(record: Record) -> str:
    before, after = (trial.text.removeprefix("\ufeff").splitlines() for trial in (record.original, record.best))
    return "\n".join(difflib.unified_diff(before, after, "original", "draft", lineterm=""))


def change(trial: Trial) -> str:
    if not trial.generation:
        return "The original"
    return f'{trial.change}. New words: "{trial.words}"' if trial.words else trial.change or "No proposal"


def outcome(record: Record, trial: Trial) -> str:
    total, tried = len(record.split.tuning), len(trial.passes)
    so_far = f"{trial.passed} of {tried} {_passed(record)}"
    return {
        Fate.OPEN: f"Being measured: {so_far}, {total - tried} to go.",
        Fate.KEPT: f"{'Kept: ' * bool(trial.generation)}{so_far}.",
        Fate.DROPPED: f"Dropped{' early' * (tried < total)}: {so_far}.",
        Fate.UNUSABLE: f"Not measured. {trial.problem}",
        Fate.CUT_SHORT: f"Cut short: {so_far}.",
    }[trial.fate]


def confirmation(record: Record) -> dict[str, str]:
    """On the held-out cases, for each of the two versions that has been measured there."""
    lines = {}
    for name, results in (("Original", record.before), ("Draft", record.after)):
        passed, spent = sum(each.passed for each in results), sum(each.spent_micros for each in results)
        if results:
            span = "{:.0%} to {:.0%}".format(*interval(passed, len(results)))
            lines[name] = f"{passed} of {len(results)} {_passed(record)} (95% interval {span}), for {format_usd(spent)}"
    return lines


def _passed(record: Record) -> str:
    return f"passed, {figures.MODEL_JUDGED}" if record.judge_cap_micros else "passed"


def headline(verdict: Verdict) -> str:
    return verdict.replace("_", " ").capitalize()


def reason(record: Record) -> str:
    """For the verdict."""
    assert record.end
    if not record.has_winner:
        return _ENDS[record.end]
    cut = " The cap ended the tuning early." if record.end is End.CAP else ""
    difference = figures.of_difference(record.difference, is_model_judged=bool(record.judge_cap_micros))
    return f"On {len(record.after)} cases that it never saw: {difference}{cut}"
