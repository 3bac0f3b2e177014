"""`improve`: drives a search for a better team in a batch's folder, and writes the draft there."""

import json
from argparse import Namespace
from functools import partial

from agents_runtime.cli import EXIT_FAILED, progress
from agents_runtime.cli.batch import Batch, Plan, carry_out
from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import format_usd
from agents_runtime.core.text import printable
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.batch_folder import CaseFolder, read_stored, write_stored
from agents_runtime.evals.improving import report, search
from agents_runtime.evals.improving.failures import Failure, failure_of
from agents_runtime.evals.improving.record import FORMAT, Fate, Record
from agents_runtime.standalone import naming
from agents_runtime.template import Team

RECORD = "improvement.json"
DRAFT = "draft.yaml"
BAR_WIDTH = 30


def improve(arguments: Namespace) -> int:
    if arguments.cap is None:
        raise BadInput("Give --cap: the most that the whole search may cost.")
    team = naming.team_named(arguments.team)
    plan = Plan.of(arguments, team)
    sizes = {name: getattr(arguments, name) for name in ("seed", "held_out", "generations", "proposals")}
    fresh = search.begin(team, plan.cases, case_cap_micros=plan.case_cap_micros, **sizes)
    search.require_cap(fresh, cap_micros := plan.cap_micros or 0)

    async def work(batch: Batch) -> int:
        record = _resumed(batch, fresh)
        progress.say(f"Tuning on {len(record.split.tuning)} cases, with {len(record.split.held_out)} held out.")
        while not batch.unfinished and (task := search.next_task(record, left_micros=cap_micros - batch.spent_micros)):
            write_stored(record, batch.folder.path / RECORD)
            await (_measure(batch, record, task) if isinstance(task, search.Measure) else _consult(batch, record, task))
        write_stored(record, batch.folder.path / RECORD)
        draft = batch.folder.path / DRAFT
        if record.verdict and record.has_winner and not draft.exists():  # one that is there may have been edited
            draft.write_text(record.best.text, encoding="utf-8", newline="")
        (_print_json if arguments.json else _print_words)(batch, record)
        if not record.verdict:
            progress.say(f"The search is unfinished. {batch.unfinished} Go on with --out {batch.folder.path}")
        return 0 if record.verdict else EXIT_FAILED

    return carry_out(plan, work)


def _resumed(batch: Batch, fresh: Record) -> Record:
    """Its sizes can change until the tuning ends. After that, more tuning would be a second look at held-out cases."""
    path = batch.folder.path
    record = read_stored(Record, path / RECORD) or fresh
    if record.format > FORMAT:
        raise BadInput(f"{path} was written by a newer AgentStore. Upgrade to resume it.")
    if (record.original.text, record.split, record.seed) != (fresh.original.text, fresh.split, fresh.seed):
        raise BadInput(f"The search in {path} began with another team, split or seed. Choose another folder.")
    if not record.end:
        record.generations, record.proposals = fresh.generations, fresh.proposals
    return record


async def _measure(batch: Batch, record: Record, task: search.Measure) -> None:
    cases = [case for case in batch.plan.cases if case.id in task.cases]
    [results] = await batch.measure([task.team], cases)
    if len(results) == len(cases):
        folders = {case.id: batch.folder.of_case(task.team, case) for case in cases}
        search.measured(record, results, partial(_failure, task.team, folders))
        if not record.end and record.trials[-1].fate is not Fate.OPEN:
            progress.say(report.outcome(record, record.trials[-1]))


def _failure(team: Team, folders: dict[str, CaseFolder], result: Result) -> Failure:
    folder = folders[result.case]
    return failure_of(team, result, folder.journals(), lambda file: folder.contents({"work": file})["work"])


async def _consult(batch: Batch, record: Record, task: search.Consult) -> None:
    name = f"{len(record.trials)}-{task.digest[:8]}"
    if ended := await batch.run_aside(task.team, task.goal, CaseFolder(batch.folder.path / "coach" / name)):
        search.advised(record, ended.outputs)
        trial = record.trials[-1]
        progress.say(printable(f"Generation {trial.generation}: {report.change(trial)} {trial.problem}".strip()))


def _print_json(batch: Batch, record: Record) -> None:
    has_draft = record.verdict and record.has_winner
    difference = {**vars(record.difference), "p_value": record.difference.p_value}
    facts = {
        "verdict": record.verdict,
        "unfinished": "" if record.verdict else batch.unfinished,
        "suite": batch.plan.suite.name,
        "model": batch.model,
        "is_model_judged": batch.plan.suite.is_model_judged,
        "cap_micros": batch.plan.cap_micros,
        "spent_micros": batch.spent_micros,
        "tuning": record.split.tuning,
        "held_out": record.split.held_out,
        "curve": report.curve(record),
        "difference": difference if record.after else None,
        "diff": report.diff(record),
        "draft": str(batch.folder.path / DRAFT) if has_draft else None,
        "trials": [trial.model_dump(mode="json", exclude={"text", "failures"}) for trial in record.trials],
    }
    print(json.dumps(facts | record.model_dump(mode="json", include={"end", "before", "after"})))


def _print_words(batch: Batch, record: Record) -> None:
    total = len(record.split.tuning)
    lines = [f"{batch.plan.suite.label} on {batch.model}, for {format_usd(batch.spent_micros)}", ""]
    for trial in record.trials:
        lines += [f"{trial.generation}  {report.change(trial)}", f"   {report.outcome(record, trial)}"]
    lines += ["", "Tuning cases passed by the best version, after each generation:"]
    for generation, passed in enumerate(report.curve(record)):
        lines.append(f"{generation:<2} {'#' * (BAR_WIDTH * passed // total):.<{BAR_WIDTH}} {passed} of {total}")
    lines += ["", report.diff(record)] if record.has_winner else []
    lines += ["", *(f"{name}, held out: {figure}" for name, figure in report.confirmation(record).items())]
    if record.verdict:
        lines.append(f"{report.headline(record.verdict)}. {report.reason(record)}")
        lines += [f"The draft is {batch.folder.path / DRAFT}."] if record.has_winner else []
    print(*map(printable, lines), sep="\n")
