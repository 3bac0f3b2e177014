"""`verify`: checks a receipt against a download, with no server, database or network."""

import asyncio
import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from agents_runtime.cli import EXIT_FAILED
from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import format_usd
from agents_runtime.receipts import checking, document, download, trust
from agents_runtime.receipts.checking import Comparison, Problem
from agents_runtime.receipts.download import Download
from agents_runtime.receipts.signatures import Json
from agents_runtime.receipts.statement import Statement
from agents_runtime.workspace.files import BadFile

MAX_LINE_CHARS = 1_000


@dataclass
class Report:
    problems: list[Problem] = field(default_factory=list)
    statement: Statement | None = None
    pinned_by: str | None = None
    found: Comparison | None = None
    rerun: dict[str, Any] | None = None


def verify(arguments: Namespace) -> int:
    try:
        report = _examine(arguments)
    except BadInput as error:
        raise BadInput("\n".join(map(_harmless, str(error).split("\n")))) from error
    print(json.dumps(_as_json(report)) if arguments.json else "\n".join(map(_harmless, _in_words(report))))
    return EXIT_FAILED if report.problems else 0


def _examine(arguments: Namespace) -> Report:
    pins = trust.pinned(arguments.signer)
    receipt, delivered = _read(arguments)
    if arguments.rerun and not delivered:
        raise BadInput("--rerun needs the files. Give the download after the receipt.")
    if arguments.checks and not arguments.rerun:
        raise BadInput("--checks names the checks for --rerun. Add that.")
    try:
        statement = checking.authentic(receipt)
    except document.Forged as forged:
        return Report([Problem("signature", f"The receipt cannot be believed. {forged}")])
    report = Report(statement=statement, pinned_by=pins.get(statement.store.id))
    if not report.pinned_by and not arguments.any_signer:
        remedy = f"Pass --signer with the key at /{trust.WELL_KNOWN} of the store that you bought from."
        report.problems.append(Problem("signer", f"You have not pinned this key, and anybody can make one. {remedy}"))
    if delivered:
        report.found = checking.compare(statement, delivered)
        report.problems += report.found.problems
        if arguments.rerun and not report.problems:
            _rerun(arguments, statement, report.found, report)
    return report


def _read(arguments: Namespace) -> tuple[Json, Download | None]:
    paths = [arguments.path, *filter(None, [arguments.download])]
    downloads = [path for path in paths if download.is_download(path)]
    receipts = [path for path in paths if path not in downloads]
    if len(downloads) > 1 or len(receipts) > 1:
        raise BadInput("Give one receipt, which is JSON, and one download, which is a zip or a folder.")
    delivered = download.read(downloads[0]) if downloads else None
    if receipts:
        content = download.read_file(receipts[0], document.MAX_RECEIPT_BYTES + 1)
        return document.parse(content, str(receipts[0])), delivered
    if not (delivered and (inside := delivered.inside_its_folder().members.get(download.RECEIPT))):
        remedy = "Give the receipt's file too, or get the download with its receipt from the run's Receipt tab."
        raise BadInput(f"{downloads[0]} has no {download.RECEIPT}. {remedy}")
    return document.parse(inside, download.RECEIPT), delivered


def _rerun(arguments: Namespace, statement: Statement, found: Comparison, report: Report) -> None:
    from agents_runtime.engine.checks import load_checks  # the engine is slow to import
    from agents_runtime.receipts import rerunning
    from agents_runtime.verify.acceptance import Acceptance

    acceptance = load_checks(arguments.checks) if arguments.checks else found.acceptance
    if acceptance is None and statement.checks:
        raise BadInput("The run's acceptance checks are not in this download. Give them with --checks FILE.")
    try:
        judgement, checks = asyncio.run(rerunning.rerun(found, acceptance or Acceptance()))
    except BadFile as error:
        raise BadInput(f"The checks cannot be run on this download. {error}") from error
    report.rerun = {
        "verdict": judgement.verdict,
        "detail": judgement.detail,
        "checks": [{"title": check.title, "passed": check.passed} for check in checks],
    }
    fails_those_given = arguments.checks and judgement.verdict != "verified"
    if fails_those_given or not rerunning.bears_out(statement.run.verdict, judgement.verdict):
        differs = f"The receipt says {statement.run.verdict}, and here it is {judgement.verdict}."
        report.problems.append(Problem("rerun", " ".join([differs, *judgement.detail.split()])))


def _as_json(report: Report) -> dict[str, Any]:
    said, found = report.statement, report.found
    return {
        "ok": not report.problems,
        "signer": said and said.store.id,
        "pinned": bool(report.pinned_by),
        **{part: said and getattr(said, part).model_dump() for part in ("run", "team", "bill")},
        "files_matched": found and len(found.files),
        "events_shown": len(found.events) if found and found.events is not None else None,
        "ignored": found.ignored if found else [],
        "rerun": report.rerun,
        "problems": [asdict(problem) for problem in report.problems],
    }


def _in_words(report: Report) -> Iterator[str]:
    if said := report.statement:
        pin = f"pinned by {report.pinned_by}" if report.pinned_by else "NOT PINNED"
        money = "demo credit" if said.bill.currency == "demo" else said.bill.currency
        paid, fee, cap = map(format_usd, (said.bill.paid_micros, said.bill.fee_micros, said.bill.cap_micros))
        yield f"Signer   {said.store.id} ({pin})"
        yield f"Team     {said.team.slug}, version {said.team.version}, {said.team.id}"
        yield f"Run      {said.run.id}: {said.run.status}, {said.run.verdict}"
        yield f"Paid     {paid} of a {cap} cap, with a fee of {fee} ({money})"
        if said.hires:
            yield f"Hires    {len(said.hires):,}, each with its signed receipt"
        yield from _findings(said, report.found)
    for check in report.rerun["checks"] if report.rerun else ():
        yield f"Rerun    {'passed' if check['passed'] else 'FAILED'}: {check['title']}"
    if report.rerun:
        yield f"Rerun    the verdict here is {report.rerun['verdict']}"
    for problem in report.problems:
        yield f"{problem.kind.upper():8} {f'{problem.path}: ' if problem.path else ''}{problem.text}"
    if report.problems:
        yield "FAILED: do not rely on this receipt."
    else:
        what = "the download matches its receipt" if report.found else "the receipt is intact"
        yield f"OK: {what}." if report.pinned_by else f"UNTRUSTED: {what}, but anybody could have signed it."


def _findings(said: Statement, found: Comparison | None) -> Iterator[str]:
    if found is None:
        yield "Files    not checked: no download was given"
        return
    yield f"Files    {len(found.files):,} as delivered"
    if found.ignored:
        yield f"Ignored  {', '.join(found.ignored)}"
    if found.events is not None:
        hidden = said.journal.entries - len(found.events)
        yield f"Events   all {said.journal.entries:,} are in the chain{f'; {hidden:,} only as digests' * bool(hidden)}"
    elif all(problem.kind != "journal" for problem in found.problems):
        yield "Events   not checked: they are not in the download"


def _harmless(line: str) -> str:
    """A stranger wrote the names in it, which must not start a line of their own or steer the terminal."""
    return "".join(char if char.isprintable() else "\ufffd" for char in line[:MAX_LINE_CHARS])
