"""`run`: one run in this process, kept in a folder."""

import asyncio
import json
import signal
from argparse import Namespace
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from agents_runtime.cli import EXIT_FAILED, ordering, progress, terminal
from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.events import Asked, Event, RunEnded
from agents_runtime.core.journal import Entry, JournalLost
from agents_runtime.core.money import format_usd
from agents_runtime.core.outcome import Status
from agents_runtime.core.text import printable
from agents_runtime.effects.halt import Halt
from agents_runtime.engine import forks, history, questions
from agents_runtime.engine.order import Order
from agents_runtime.engine.preflight import preflight
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.providers import settings
from agents_runtime.sandbox.bubblewrap import require_sandbox
from agents_runtime.standalone import belongings, hiring, models, naming, stretch


def run(arguments: Namespace) -> int:
    order, project = ordering.new_order(arguments)
    configured = settings.configured()
    folder = RunFolder(arguments.out, _show)
    if not folder.has_journal:  # so that a refusal leaves no folder behind
        if arguments.fork is not None or ordering.answers(arguments):
            raise BadInput(f"{arguments.out} holds no run to fork or answer. Give that run's folder as --out.")
        if arguments.start and arguments.start.resolve() == arguments.out.resolve():
            raise BadInput("--from and --out are one folder, so your files would be overwritten. Give another --out.")
        _preflight(order, configured, [], project.files)

    with folder.locked():
        earlier = folder.entries()
        if earlier:
            order = ordering.as_begun(order, earlier[0], arguments)
        else:
            folder.keep(project.files)
            if project.note:
                progress.say(project.note)
        ended = history.ending(earlier)
        if ordering.answers(arguments):
            earlier.append(_answer(earlier, arguments, folder))
        if arguments.fork is not None:
            terms, carried = forks.fork(earlier, order.terms, step=arguments.fork, correction=arguments.correction)
            ended = _start(replace(order, terms=terms), configured, folder, carried)
        elif not earlier:
            ended = _start(order, configured, folder, [])
        elif ended is None:
            ended = _resume(order, configured, folder, earlier)
        elif ended.stop_reason.can_continue or _has_other_checks(order, earlier[0]):
            ended = _start(order, configured, folder, list(history.carry_over(earlier)))
        folder.withdraw(history.latest_files(earlier), keeping=ended.files)
        _deliver(folder, ended, arguments.out)
        question = questions.open_question(folder.entries()) if ended.status is Status.WAITING else None
    _report(ended, question, arguments)
    return 0 if ended.status is Status.SUCCEEDED else EXIT_FAILED


def _deliver(folder: RunFolder, ended: RunEnded, out: Path) -> None:
    try:
        for place in folder.deliver(ended.files):
            progress.say(f"A file of yours was in the way. It is now at {place}.")
    except OSError as error:
        raise Unavailable(f"{out} cannot be written: {error.strerror}. Put that right, then add --resume.") from error


def _has_other_checks(order: Order, opening: Entry) -> bool:
    return order.acceptance != Order.from_opening(opening, order.team).acceptance


def _answer(earlier: list[Entry], arguments: Namespace, folder: RunFolder) -> Entry:
    if history.ending(earlier) or not (question := questions.open_question(earlier)):
        raise BadInput(f"The run in {arguments.out} is not waiting for an answer. Leave the answer out.")
    if question.kind == "upload" and arguments.answer is not None:
        return naming.upload(question, arguments.answer, folder)
    return questions.answer(question, arguments.answer)


def _start(order: Order, configured: settings.Endpoints | None, folder: RunFolder, carried: list[Entry]) -> RunEnded:
    """A first run, or one that is linked to the last and begins with its work."""
    _preflight(order, configured, carried, folder.contents(order.terms.files))
    with _served(order, configured) as endpoints:
        folder.start([order.opening(), *carried])
        return _attend(order, endpoints, folder)


def _resume(order: Order, configured: settings.Endpoints | None, folder: RunFolder, earlier: list[Entry]) -> RunEnded:
    if (spent := history.spent_micros(earlier)) > order.cap_micros:
        raise BadInput(f"This run has already spent {format_usd(spent)}. Give a cap above that.")
    with _served(order, configured) as endpoints:
        folder.rewrite([order.opening(), *earlier[1:]])
        return _attend(order, endpoints, folder)


def _preflight(
    order: Order, configured: settings.Endpoints | None, carried: list[Entry], files: Mapping[str, bytes]
) -> None:
    hiring.require_hireable(order.team)
    asyncio.run(preflight(order, models.specs(configured), carried, files, belongings.for_team(order.team).tools))


def _served(order: Order, configured: settings.Endpoints | None) -> AbstractContextManager[settings.Endpoints]:
    if order.team.runs_code or order.acceptance:
        require_sandbox()
    return models.served(configured, progress.say)


def _attend(order: Order, endpoints: settings.Endpoints, folder: RunFolder) -> RunEnded:
    """Advances the run for as long as there is somebody at the terminal to answer it."""
    lent = history.lent_micros(folder.entries())
    while (ended := asyncio.run(_advance(order, endpoints, folder))).status is Status.WAITING:
        if lent > (lent := history.lent_micros(folder.entries())):
            continue  # a hire that was open when the last process died has ended, and a call may have waited for that
        question = questions.open_question(folder.entries()) if terminal.is_attended() else None
        if not (question and (answer := terminal.ask(question, folder))):
            break
        folder.rewrite([*folder.entries(), answer])
    return ended


def _show(event: Event) -> None:
    if not (isinstance(event, Asked) and terminal.is_attended()):  # it is shown when its turn comes
        progress.show(event)


async def _advance(order: Order, endpoints: settings.Endpoints, folder: RunFolder) -> RunEnded:
    halt = Halt()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop_signal, halt.stop)
    try:
        return await stretch.advance_in(folder, order, endpoints, halt)
    except JournalLost as error:
        raise Unavailable(f"{error} Put that right, then add --resume.") from error


def _report(ended: RunEnded, question: Asked | None, arguments: Namespace) -> None:
    if question:  # of several, the one that an answer would go to
        ended = ended.model_copy(update={"detail": f"{question.role} asks: {question.text}"})
    if arguments.json:
        asked = {"question": question.model_dump(exclude={"type"})} if question else {}
        print(json.dumps(ended.model_dump(mode="json", exclude={"type"}) | asked))
        return
    print(printable(f"{ended.status} ({ended.stop_reason}). {ended.detail}".rstrip()))
    print(f"Spent {format_usd(ended.spent_micros)} of {format_usd(ended.cap_micros)}. Verdict: {ended.verdict}.")
    print(f"Files in {arguments.out}: {', '.join(ended.files) or 'none'}")
    if question:
        print(printable(terminal.how_to_answer(question)))
    elif ended.stop_reason.can_continue:
        print("Add --resume to go on, paying only for new steps.")
