"""A run's events, live. They are always read from PostgreSQL by number, so each arrives once and in order."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host
from django.urls import path, re_path

from marketplace import database
from marketplace.accounts import tokens
from marketplace.accounts.models import User
from marketplace.runs import queries
from marketplace.runs.journal import watchers_of
from marketplace.runs.models import Run

LOOK_ANYWAY_S = 1  # the channel layer may drop a nudge
CHECK_ACCESS_EVERY_S = 5  # a token can be revoked, and a session ended, while the socket is open
CLOSE_ENDED, CLOSE_NO_ACCESS, CLOSE_TRY_AGAIN = 1000, 4401, 4500

logger = logging.getLogger(__name__)


class RunFeed(AsyncWebsocketConsumer):  # type: ignore[misc]
    _sender: asyncio.Task[None] | None = None

    async def __call__(self, *arguments: Any) -> None:
        self._grew = asyncio.Event()
        try:
            await super().__call__(*arguments)
        finally:
            if self._sender:
                self._sender.cancel()

    async def connect(self) -> None:
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", ["0"])[0]
        run = await database.call(_watchable_run, self.scope)
        if run is None or not (after.isascii() and after.isdigit() and len(after) < 10):
            await self.close()
            return
        self.groups.append(watchers_of(run.pk))
        await self.channel_layer.group_add(watchers_of(run.pk), self.channel_name)
        await self.accept()
        self._sender = asyncio.create_task(self._send_until_ended(run.pk, int(after)))

    async def journal_grew(self, message: object) -> None:
        self._grew.set()

    async def _send_until_ended(self, run_id: UUID, after: int) -> None:
        checked_at = time.monotonic()
        try:
            while True:
                if time.monotonic() - checked_at >= CHECK_ACCESS_EVERY_S:
                    if await database.call(_watcher, self.scope) is None:
                        await self.close(CLOSE_NO_ACCESS)
                        return
                    checked_at = time.monotonic()
                self._grew.clear()
                page, is_last = await database.call(_next_page, run_id, after)
                for event in page:
                    await self.send(json.dumps(event))
                    after = event["seq"]
                if is_last:
                    await self.close(CLOSE_ENDED)
                    return
                if len(page) < queries.EVENTS_PER_PAGE:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._grew.wait(), LOOK_ANYWAY_S)
        except Exception as error:
            logger.warning("The feed of run %s broke: %r", run_id, error)
            with suppress(OSError, RuntimeError):  # the watcher may be what went away
                await self.close(CLOSE_TRY_AGAIN)


class NoSuchFeed(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.close()


def _next_page(run_id: UUID, after: int) -> tuple[list[dict[str, Any]], bool]:
    if page := queries.events(run_id, after=after):
        return page, page[-1]["type"] == "run.ended"
    return [], Run.objects.filter(pk=run_id, ended_at__isnull=False, last_seq__lte=after).exists()


def _watchable_run(scope: dict[str, Any]) -> Run | None:
    user = _watcher(scope)
    return queries.runs_of(user).filter(pk=scope["url_route"]["kwargs"]["run_id"]).first() if user else None


def _watcher(scope: dict[str, Any]) -> User | None:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    if "authorization" in headers:
        return tokens.bearer(headers["authorization"])
    # A browser sends its cookie for any site's page, so a cookie counts only from our own.
    if not _is_our_page(headers.get("origin", ""), headers.get("host", "")):
        return None
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME))
    user = auth.get_user(request)
    return user if isinstance(user, User) else None


def _is_our_page(origin: str, host: str) -> bool:
    is_our_host = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return origin in settings.CSRF_TRUSTED_ORIGINS or (is_our_host and origin in (f"http://{host}", f"https://{host}"))


routes = [path("ws/runs/<uuid:run_id>", RunFeed.as_asgi()), re_path("", NoSuchFeed.as_asgi())]
