"""`bench`: scores teams on a suite, and prints the figures side by side."""

import json
from argparse import Namespace
from collections.abc import Mapping, Sequence

from agents_runtime.cli import EXIT_FAILED, progress
from agents_runtime.cli.batch import Batch, Plan, carry_out
from agents_runtime.core.money import format_usd
from agents_runtime.core.text import printable
from agents_runtime.evals import figures
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.statistics import Difference
from agents_runtime.evals.summary import summarise
from agents_runtime.standalone import naming
from agents_runtime.template import Team


def bench(arguments: Namespace) -> int:
    named = map(naming.team_named, [arguments.team, *arguments.against])
    teams = list({team.text: team for team in named}.values())
    plan = Plan.of(arguments, *teams)
    most = len(teams) * sum(map(plan.most_micros, plan.cases))

    async def work(batch: Batch) -> int:
        progress.say(f"It may cost up to {format_usd(min(most, plan.cap_micros or most))}.")
        results = await batch.measure(teams, plan.cases)
        (_print_json if arguments.json else _print_table)(batch, teams, results)
        if batch.unfinished:
            progress.say(f"The batch is unfinished. {batch.unfinished} Go on with --out {batch.folder.path}")
        return EXIT_FAILED if batch.unfinished else 0

    return carry_out(plan, work)


def _print_json(batch: Batch, teams: Sequence[Team], results: Sequence[Sequence[Result]]) -> None:
    plan = batch.plan
    first, *others = (
        {
            "team": team.name,
            **summarise(plan.suite, own).model_dump(mode="json"),
            "results": [{**result.model_dump(mode="json"), "passed": result.passed} for result in own],
        }
        for team, own in zip(teams, results, strict=True)
    )
    for other, own in zip(others, results[1:], strict=True):
        difference = Difference.between(results[0], own)
        other["difference"] = {**vars(difference), "p_value": difference.p_value}
    about = {"suite": plan.suite.name, "model": batch.model, "case_cap_micros": plan.case_cap_micros}
    state = {"cases": len(plan.cases), "unfinished": batch.unfinished, "out": str(batch.folder.path)}
    print(json.dumps({**about, "inputs": plan.inputs, **state, **first, "against": others}))


def _print_table(batch: Batch, teams: Sequence[Team], results: Sequence[Sequence[Result]]) -> None:
    plan = batch.plan
    summaries = [summarise(plan.suite, own) for own in results]
    cap = format_usd(plan.case_cap_micros)
    lines = [f"{plan.suite.label}, {len(plan.cases)} of {len(plan.suite.cases)} cases, on {batch.model}, {cap} a case"]
    lines += [f"With {name}={value}" for name, value in plan.inputs.items()]
    lines += ["", *_table("", teams, [figures.of(summary) for summary in summaries]), ""]
    curves = [figures.of_curves(summary) for summary in summaries]
    for series in dict.fromkeys(series for own in curves for series in own):
        lines += [*_table(f"Series {series}", teams, [own.get(series, {}) for own in curves]), ""]
    for team, own in zip(teams[1:], results[1:], strict=True):
        said = figures.of_difference(Difference.between(results[0], own), is_model_judged=plan.suite.is_model_judged)
        lines.append(f"Against {team.name}: {said}")
    print(*map(printable, [*lines, f"The runs are in {batch.folder.path}."]), sep="\n")


def _table(corner: str, teams: Sequence[Team], columns: Sequence[Mapping[str, str]]) -> list[str]:
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[corner, *(team.name for team in teams)]]
    rows += ([name, *(column.get(name, figures.UNKNOWN) for column in columns)] for name in names)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
