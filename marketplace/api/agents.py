"""What the doors for agents share. MCP and A2A sit in front of Django, and each SDK is loaded at its first request."""

import asyncio
import importlib
import json
import logging
import re
import uuid
from collections.abc import Awaitable, Callable
from decimal import Decimal
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.http.request import split_domain_port, validate_host

from agents_runtime.core.money import parse_usd
from agents_runtime.core.text import printable
from marketplace import database, links, refusals
from marketplace.accounts import tokens
from marketplace.accounts.models import ApiToken, Scope
from marketplace.api import authentication, errors, launching
from marketplace.api.parsing import Application
from marketplace.installs import queries as installs
from marketplace.refusals import Forbidden, NotFound, Refusal
from marketplace.runs import inbox, queries
from marketplace.runs.models import Question, Run

P = ParamSpec("P")
T = TypeVar("T")

_DOORS = {re.compile(r"/mcp/?"): "mcp", re.compile(r"/a2a(/teams/(?P<team>[\w-]+))?/?", re.ASCII): "a2a"}

logger = logging.getLogger(__name__)


class NoSuchRun(NotFound):
    pass


class OurFault(Refusal):
    code = "server_error"
    http_status = 500


class Visit:
    """An admitted request."""

    def __init__(self, token: ApiToken, origin: str, team: str) -> None:
        self.token, self.origin, self.team = token, origin, team

    def own_run(self, run_id: str, scope: Scope = Scope.READ) -> Run:
        tokens.require_scope(self.token, scope)
        try:
            return queries.runs_of(self.token.user).get(pk=uuid.UUID(run_id))
        except (ValueError, Run.DoesNotExist) as error:
            raise NoSuchRun("There is no such run, or it is not yours.") from error

    def launch(self, order: dict[str, Any], *, key: str) -> Run:
        """As `POST /runs`. But the cap may be in dollars or left to the install, and by default the team may ask."""
        tokens.require_scope(self.token, Scope.RUN)
        order = {"ask": True, **order}
        if (dollars := order.pop("cap_usd", None)) is not None:
            if "cap_micros" in order:
                raise Refusal("Give `cap_usd` or `cap_micros`, but not both.", field="cap_usd")
            with refusals.about("cap_usd"):
                order["cap_micros"] = parse_usd(
                    f"{Decimal(str(dollars)):f}" if isinstance(dollars, float) else str(dollars)
                )
        if "cap_micros" not in order:
            order["cap_micros"] = self._saved_cap(order)
        return launching.launch(self.token, order, key=key)

    def questions_in(self, run: Run) -> QuerySet[Question]:
        """Those that wait for this user, also in the runs that it has hired."""
        return inbox.waiting_for(self.token.user).filter(run__in=[run, *queries.hired_under(run)])

    def may_watch(self) -> bool:
        return tokens.is_still_good(self.token)

    def _saved_cap(self, order: dict[str, Any]) -> int:
        user, slug = self.token.user, printable(str(order.get("team", "")))
        if order.get("organisation") or not (install := installs.find(user=user, slug=slug, organisation=None)):
            raise Refusal(
                "Give `cap_usd`, the most that the run may cost; or install the team with a cap.", field="cap_usd"
            )
        return install.cap_micros


async def served(work: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
    """Does it on a thread that may use the database. Whatever goes wrong is raised as a Refusal."""
    try:
        return await database.call(work, *arguments, **keywords)
    except Exception as error:
        if refusal := errors.as_refusal(error):
            raise refusal from None
        logger.exception("A request of an agent failed.")
        raise OurFault(errors.OUR_FAULT) from None


def in_front_of(store: Application) -> Application:
    async def route(scope: Any, receive: Callable[[], Awaitable[Any]], send: Application) -> None:
        for pattern, name in _DOORS.items():
            if found := pattern.fullmatch(scope["path"]):
                try:
                    visit = await served(_admit, scope, found.groupdict().get("team") or "")
                except Refusal as refusal:
                    return await _refuse(refusal, send)
                door = await asyncio.to_thread(importlib.import_module, f"{__package__}.{name}.server")
                return await door.serve(visit, scope, receive, send)  # type: ignore[no-any-return]
        return await store(scope, receive, send)

    return route


def _admit(scope: Any, team: str) -> Visit:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    host = headers.get("host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        raise Refusal("This store is not served under that host.")
    if "origin" in headers and not links.is_our_page(headers["origin"], host):
        raise Forbidden("A page of another site cannot use this address.")
    token = authentication.admit(headers.get("authorization", ""))
    return Visit(token, settings.PUBLIC_URL or f"{scope['scheme']}://{host}", team)


async def _refuse(refusal: Refusal, send: Application) -> None:
    content, status, headers = errors.parts(refusal)
    pairs = [(name.encode(), value.encode()) for name, value in {"content-type": "application/json", **headers}.items()]
    await send({"type": "http.response.start", "status": status, "headers": pairs})
    await send({"type": "http.response.body", "body": json.dumps(content).encode()})
