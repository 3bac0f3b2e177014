"""Runs a team in this process. What `__all__` names is kept stable from release to release."""

import asyncio
import inspect
import logging
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.events import Asked, Event, RunEnded
from agents_runtime.core.journal import Entry, JournalLost
from agents_runtime.core.money import parse_usd
from agents_runtime.core.outcome import Status, StopReason, Verdict
from agents_runtime.core.tools import Grants
from agents_runtime.effects.halt import Halt
from agents_runtime.engine import changes, questions
from agents_runtime.engine.checks import checks_from
from agents_runtime.engine.order import Order, clean_goal
from agents_runtime.engine.preflight import preflight
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.engine.terms import Terms
from agents_runtime.providers import settings
from agents_runtime.sandbox.bubblewrap import require_sandbox
from agents_runtime.standalone import belongings, hiring, models, naming, stretch
from agents_runtime.template import Team, parse_own_team
from agents_runtime.workspace.files import Workspace
from agents_runtime.workspace.project import Project

__all__ = ["Asked", "BadInput", "Event", "Grants", "Model", "Result", "Unavailable", "run", "run_async", "team_from"]

Dollars = str | int | float | Decimal
Reply = str | Mapping[str, str] | Path | None

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """An OpenAI-compatible model. Its `price` is in dollars per million tokens, in and out."""

    name: str
    url: str
    price: tuple[Dollars, Dollars]
    key: str = field(default="", repr=False)
    context_tokens: int = settings.DEFAULT_CONTEXT_TOKENS


@dataclass(frozen=True)
class Result:
    status: Status
    stop_reason: StopReason
    detail: str
    verdict: Verdict
    cap_micros: int
    spent_micros: int
    outputs: dict[str, Any]  # by the id of the step
    files: dict[str, bytes] = field(repr=False)

    @property
    def succeeded(self) -> bool:
        return self.status is Status.SUCCEEDED


def team_from(text: str) -> Team:
    """From YAML. Raises BadInput, with the line of each fault."""
    return parse_own_team(text, source="the team")


def run(team: str | Path | Team, goal: str, *, cap: Dollars, **options: Any) -> Result:
    """As `run_async`, for code that has no event loop."""
    return asyncio.run(run_async(team, goal, cap=cap, **options))


async def run_async(
    team: str | Path | Team,
    goal: str,
    *,
    cap: Dollars,
    inputs: Mapping[str, str | float | bool | Path] | None = None,
    checks: Mapping[str, Any] | None = None,
    start_from: str | Path | None = None,
    grants: Grants | None = None,
    model: Model | None = None,
    out: str | Path | None = None,
    on_event: Callable[[Event], object] | None = None,
    answer: Callable[[Asked], Reply | Awaitable[Reply]] | None = None,
) -> Result:
    """A run that fails is a Result. BadInput and Unavailable come before anything is spent, but for a bad `answer`."""
    team = team if isinstance(team, Team) else naming.team_named(str(team))
    values, files = naming.inputs_of(team, {name: _as_text(value) for name, value in (inputs or {}).items()})
    terms = Terms(
        inputs=values,
        files=files.manifest(),
        checks=checks_from(dict(checks or {})),
        attended=answer is not None,
        grants=grants or Grants(),
        shows_prompts=team.prompts == "closed",
    )
    order = Order(team, clean_goal(goal), _micros(cap), terms=terms)
    if start_from is not None:
        order, project = changes.starting_from(order, _project(Path(start_from), out))
        files = Workspace({**project.files, **files})
    configured = _endpoints(model) if model else settings.configured()
    hiring.require_hireable(team)
    await preflight(order, models.specs(configured), [], files, belongings.for_team(team).tools)
    if team.runs_code or order.acceptance:
        await asyncio.to_thread(require_sandbox)
    with ExitStack() as stack:
        place = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        folder = RunFolder(place, _guarded(on_event))
        stack.enter_context(folder.locked())
        if folder.has_journal:
            raise BadInput(f"{place} already holds a run. Choose another folder.")
        endpoints = await asyncio.to_thread(stack.enter_context, models.served(configured, logger.info))
        folder.keep(files)
        folder.start([order.opening()])
        ended = await _attend(folder, order, endpoints, answer)
        if out is not None:
            folder.deliver(ended.files)
        return Result(**ended.model_dump(exclude={"type", "files"}), files=folder.contents(ended.files))


async def _attend(
    folder: RunFolder, order: Order, endpoints: settings.Endpoints, answer: Callable[[Asked], Any] | None
) -> RunEnded:
    try:
        while (ended := await stretch.advance_in(folder, order, endpoints, Halt())).status is Status.WAITING:
            for question in questions.open_questions(folder.entries()):
                reply = answer(question) if answer else None
                await folder.append(_entry(folder, question, await reply if inspect.isawaitable(reply) else reply))
    except JournalLost as error:
        raise Unavailable(str(error)) from error
    return ended


def _entry(folder: RunFolder, question: Asked, reply: Reply) -> Entry:
    if isinstance(reply, Path):
        return naming.upload(question, str(reply), folder)
    return questions.filled(question, reply) if isinstance(reply, Mapping) else questions.answer(question, reply)


def _guarded(on_event: Callable[[Event], object] | None) -> Callable[[Event], None]:
    def tell(event: Event) -> None:
        try:
            if on_event:
                on_event(event)
        except Exception:  # a watcher's fault is no reason to lose work that is being paid for
            logger.exception("on_event failed, and the run goes on.")

    return tell


def _project(path: Path, out: str | Path | None) -> Project:
    if out is not None and path.resolve() == Path(out).resolve():
        raise BadInput("start_from and out are one folder, so your files would be overwritten.")
    return naming.project_at(path, except_for=None if out is None else Path(out), called="start_from")


def _endpoints(model: Model) -> settings.Endpoints:
    rates = _micros(model.price[0]), _micros(model.price[1])
    try:
        endpoint = settings.endpoint_of(
            model.name, model.url, rates, key=model.key, context_tokens=model.context_tokens
        )
    except ValueError as error:
        raise BadInput(f"The model's url {error}") from error
    return dict.fromkeys(settings.TIERS, endpoint)


def _micros(dollars: Dollars) -> int:
    return parse_usd(dollars if isinstance(dollars, str) else f"{Decimal(str(dollars)):f}")


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
