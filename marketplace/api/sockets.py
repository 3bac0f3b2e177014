"""A run's events over a websocket."""

import asyncio
import json
import logging
from contextlib import aclosing, suppress
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, parse_cookie
from django.urls import path, re_path

from marketplace import database, links
from marketplace.accounts import tokens
from marketplace.accounts.models import Scope, User
from marketplace.doors import rates
from marketplace.refusals import Refusal
from marketplace.runs import queries, watching

CLOSE_ENDED, CLOSE_NO_ACCESS, CLOSE_TRY_AGAIN = 1000, 4401, 4500

logger = logging.getLogger(__name__)


class RunFeed(AsyncWebsocketConsumer):  # type: ignore[misc]
    channel_layer_alias = None  # `watching` listens once for the whole process
    _sender: asyncio.Task[None] | None = None

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self._sender:
                self._sender.cancel()

    async def connect(self) -> None:
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", ["0"])[0]
        run_id = self.scope["url_route"]["kwargs"]["run_id"]
        is_number = after.isascii() and after.isdigit() and len(after) < 10
        if not (is_number and await database.call(_may_begin, self.scope, run_id)):
            await self.close()
            return
        await self.accept()
        self._sender = asyncio.create_task(self._send_until_ended(run_id, int(after)))

    async def _send_until_ended(self, run_id: UUID, after: int) -> None:
        code = CLOSE_ENDED
        try:
            async with aclosing(watching.pages(run_id, after=after, may_watch=lambda: _watcher(self.scope))) as pages:
                async for page in pages:
                    for event in page:
                        await self.send(json.dumps(event))
        except watching.AccessEnded:
            code = CLOSE_NO_ACCESS
        except Exception as error:
            logger.warning("The feed of run %s broke: %r", run_id, error)
            code = CLOSE_TRY_AGAIN
        with suppress(OSError, RuntimeError):  # the watcher may be what went away
            await self.close(code)


class NoSuchFeed(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.close()


def _may_begin(scope: dict[str, Any], run_id: UUID) -> bool:
    with suppress(Refusal):
        if user := _watcher(scope):
            rates.count_request_of(user)
            return queries.runs_of(user).filter(pk=run_id).exists()
    return False


def _watcher(scope: dict[str, Any]) -> User | None:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    if "authorization" in headers:
        try:
            token = tokens.presented(headers["authorization"])
        except tokens.BadToken:
            return None
        return token.user if Scope.READ in token.allowed else None
    # A browser sends its cookie for any site's page, so a cookie counts only from our own.
    if not links.is_our_page(headers.get("origin", ""), headers.get("host", "")):
        return None
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME))
    user = auth.get_user(request)
    return user if isinstance(user, User) else None


routes = [path("ws/runs/<uuid:run_id>", RunFeed.as_asgi()), re_path("", NoSuchFeed.as_asgi())]
