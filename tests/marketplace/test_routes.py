"""Every route, as a visitor, a stranger, a member, the owner and an operator. The table is routes.txt."""

import re

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from channels.routing import URLRouter
from django.db import connection, transaction
from django.test import Client
from django.test.client import ClientHandler
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver

from marketplace.api import sockets
from tests.support.accounts import give_password, reauthenticate
from tests.support.memory import on_this_thread
from tests.support.routes import table
from tests.support.things import everything

PEOPLE = ("visitor", "stranger", "member", "owner", "operator")
_HANDLER = ClientHandler(enforce_csrf_checks=False)  # one for all, so that the middleware is made once
_HOUSEKEEPING = (
    'django_session|accounts_apitoken" SET "last_used|memories_memory" WHERE .*"fades_at" <='
    "|mfa_authenticator"  # allauth notes that the recovery codes were seen
    '|receipts_(key|receipt)|bounties_bounty" SET "receipt" ='  # each is made when it is first needed
)
_WRITES = re.compile(f'(INSERT INTO|UPDATE|DELETE FROM) "(?!{_HOUSEKEEPING})')


def routes(patterns, prefix=""):
    for each in patterns:
        route = prefix + re.sub(r"\(\?P(<\w+>)[^)]*\)|[$^]|(?<=<)\w+:", r"\1", str(each.pattern))
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


def test_the_table_has_every_route():
    in_the_table = {row.route.partition("?")[0] for row in table()}
    assert in_the_table == {*routes(get_resolver().url_patterns), *routes(sockets.routes)}


@pytest.fixture
def people(person, monkeypatch, settings):
    on_this_thread(monkeypatch)
    monkeypatch.setattr("channels.db.close_old_connections", lambda: None)  # it would end the test's transaction
    settings.CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    everyone = {name: person() for name in PEOPLE[1:]}
    everyone["operator"].is_operator = True
    for each in everyone.values():
        give_password(each)
        reauthenticate(each.browser)
    return {"visitor": None, **everyone}


@pytest.fixture
def things(people, person, model):
    return everything(people["owner"], people["member"], person, model)


def attempt(user, method, address):
    """What the person gets, and whether anything was written. It is all undone."""
    if method == "WS":
        return async_to_sync(connect)(user, address), False
    client = Client(raise_request_exception=False)
    client.handler = _HANDLER
    body = {"content_type": "application/json"} if address.startswith("/api/") and method != "GET" else {}
    if user and address.startswith(("/api/", "/metrics")):
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {user.token}"
    elif user:
        client.cookies.update(user.browser.cookies)
    connection.queries_log.clear()  # once it is full, nothing more would be captured
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        answer = getattr(client, method.lower())(address, **body)
        wrote = any(_WRITES.match(each["sql"]) for each in queries)
        transaction.set_rollback(True)
    if answer.status_code == 401 or answer.get("Location", "").startswith("/accounts/login/"):
        return "login", wrote
    is_in = answer.status_code < 400 or answer.status_code in (400, 409) or address == "/healthz"
    return "in" if is_in else str(answer.status_code), wrote


async def connect(user, address):
    headers = [(b"authorization", f"Bearer {user.token}".encode())] if user else []
    scope = {"type": "websocket", "path": address, "query_string": b"", "headers": headers}
    socket = ApplicationCommunicator(URLRouter(sockets.routes), scope)
    await socket.send_input({"type": "websocket.connect"})
    answer = await socket.receive_output(60)
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(60)
    return "in" if answer["type"] == "websocket.accept" else "404"


def test_each_person_gets_what_the_table_says_and_only_a_permitted_post_writes(people, things):
    faults, rows = [], list(table())
    for row in rows:
        got, wrote = zip(*(attempt(user, row.method, row.address(things)) for user in people.values()), strict=True)
        if got != row.expected:
            faults.append(f"{row.method} {row.route} {row.names}: {got}")
        for name, outcome, has_written in zip(PEOPLE, got, wrote, strict=True):
            if has_written and (row.method == "GET" or outcome != "in"):
                faults.append(f"{row.method} {row.route} wrote for the {name}")

    listed = {(row.route, row.method) for row in rows}
    for row in {row.route: row for row in rows if row.method != "WS"}.values():
        user = people[PEOPLE[max(at for at, outcome in enumerate(row.expected) if outcome == "in" or at == 1)]]
        for method in ("GET", "POST"):
            if (row.route, method) not in listed and attempt(user, method, row.address(things))[0] != "405":
                faults.append(f"{method} {row.route} answers, and is missing from the table")
    assert not faults, "\n".join(faults)
