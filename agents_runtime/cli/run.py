"""`run`: one run in this process, kept in a folder."""

import asyncio
import json
import signal
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from agents_runtime import teams
from agents_runtime.cli import EXIT_FAILED, progress
from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.events import RunEnded
from agents_runtime.core.journal import Entry, JournalLost
from agents_runtime.core.money import format_usd, parse_usd
from agents_runtime.core.outcome import Status
from agents_runtime.core.text import printable
from agents_runtime.effects.halt import Halt
from agents_runtime.engine import history
from agents_runtime.engine.order import Means, Order, clean_goal
from agents_runtime.engine.preflight import preflight
from agents_runtime.engine.run import advance
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.language.sections import suggest
from agents_runtime.local_model import choice, server
from agents_runtime.providers import settings
from agents_runtime.providers.connections import Connections
from agents_runtime.sandbox.bubblewrap import Bubblewrap, require_sandbox
from agents_runtime.template import Team, load_team, parse_team


def run(arguments: Namespace) -> int:
    try:
        cap_micros = parse_usd(arguments.cap)
    except BadInput as error:
        raise BadInput(f"--cap: {error}") from error
    if arguments.accept is not None and not arguments.accept.strip():
        raise BadInput("--accept is empty, so it would pass anything. Give a command.")
    order = Order(_team(arguments.team), clean_goal(arguments.goal), cap_micros, arguments.accept)
    configured = settings.configured()
    folder = RunFolder(arguments.out, progress.show)
    if not (arguments.out / ".agentstore").exists():  # so that a refusal leaves no folder behind
        _preflight(order, configured, [])

    with folder.locked():
        earlier = folder.entries()
        if earlier:
            order = _as_begun(order, earlier[0], arguments)
        ended = history.ending(earlier)
        if ended is None or ended.stop_reason.can_continue or order.accept != earlier[0].private["accept"]:
            ended = _go_on(order, configured, folder, earlier)
        for place in folder.deliver(ended.files):
            progress.say(f"A file of yours was in the way. It is now at {place}.")
    _report(ended, arguments)
    return 0 if ended.status is Status.SUCCEEDED else EXIT_FAILED


def _team(name: str) -> Team:
    if name in teams.names():
        return teams.built_in(name)
    if not Path(name).exists():
        raise BadInput(f"{name!r} is neither a file nor a built-in team. {suggest(name, teams.names())}")
    return load_team(Path(name))


def _as_begun(order: Order, opening: Entry, arguments: Namespace) -> Order:
    if not arguments.resume:
        raise BadInput(f"{arguments.out} already holds a run. Add --resume to go on with it, or choose another folder.")
    begun = parse_team(opening.private["template"], source=f"the journal in {arguments.out}")
    # A built-in team may have been upgraded since; the run then goes on with the version in its journal.
    is_same_team = begun.name == order.team.name if arguments.team in teams.names() else begun.text == order.team.text
    if not is_same_team or getattr(opening.event, "goal", None) != order.goal:
        raise BadInput(
            f"The run in {arguments.out} began with another team or goal. Repeat those, or choose another folder."
        )
    return replace(order, team=begun, accept=order.accept or opening.private["accept"])


def _go_on(order: Order, configured: settings.Endpoints | None, folder: RunFolder, earlier: list[Entry]) -> RunEnded:
    is_linked = history.ending(earlier) is not None
    carried = list(history.carry_over(earlier)) if is_linked else []
    if is_linked or not earlier:
        _preflight(order, configured, carried)
    elif (spent := history.spent_micros(earlier)) > order.cap_micros:
        raise BadInput(f"This run has already spent {format_usd(spent)}. Give a cap above that.")
    if order.team.runs_code or order.accept:
        require_sandbox()
    with _served(configured) as endpoints:
        if is_linked:
            folder.start_linked([order.opening(), *carried])
        elif earlier:
            folder.amend_opening(order.opening())
        return asyncio.run(_advance(order, endpoints, folder))


def _preflight(order: Order, configured: settings.Endpoints | None, carried: list[Entry]) -> None:
    endpoints = configured or choice.endpoints(name="the local model", port=1)
    asyncio.run(preflight(order, {tier: endpoint.spec for tier, endpoint in endpoints.items()}, carried))


@contextmanager
def _served(configured: settings.Endpoints | None) -> Iterator[settings.Endpoints]:
    if configured:
        yield configured
        return
    port = server.free_port()
    with server.serve(port=port, report=progress.say) as serving:
        progress.say(f"Using the local model {serving.name}. Its price is nominal: nobody bills you.")
        yield choice.endpoints(name=serving.name, port=port)


async def _advance(order: Order, endpoints: settings.Endpoints, folder: RunFolder) -> RunEnded:
    halt, connections = Halt(), Connections()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop_signal, halt.stop)
    try:
        return await advance(order, Means(connections.models(endpoints), folder, folder, Bubblewrap()), halt)
    except JournalLost as error:
        raise Unavailable(f"{error} Put that right, then add --resume.") from error
    finally:
        await connections.aclose()


def _report(ended: RunEnded, arguments: Namespace) -> None:
    if arguments.json:
        print(json.dumps(ended.model_dump(mode="json", exclude={"type"})))
        return
    print(printable(f"{ended.status} ({ended.stop_reason}). {ended.detail}".rstrip()))
    print(f"Spent {format_usd(ended.spent_micros)} of {format_usd(ended.cap_micros)}. Verdict: {ended.verdict}.")
    print(f"Files in {arguments.out}: {', '.join(ended.files) or 'none'}")
    if ended.stop_reason.can_continue:
        print("Add --resume to go on, paying only for new steps.")
