"""A live feed lasts only as long as the token or the session that opened it."""

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from channels.routing import URLRouter

from marketplace.api import sockets
from marketplace.runs import watching
from tests.support.memory import on_this_thread
from tests.support.runs import launch


def by_token(user):
    return {"authorization": f"Bearer {user.token}"}


def by_cookie(user):
    cookie = f"agentstore_session={user.browser.session.session_key}"
    return {"cookie": cookie, "host": "localhost", "origin": "http://localhost"}


def change_password(user):
    user.set_password("another long phrase")
    user.save()


@pytest.mark.parametrize(
    ("headers_of", "end_access"),
    [
        (by_token, lambda user: user.tokens.all().delete()),
        (by_cookie, lambda user: user.browser.logout()),
        (by_cookie, change_password),
    ],
)
def test_a_feed_closes_when_its_access_ends(buyer, monkeypatch, settings, headers_of, end_access):
    on_this_thread(monkeypatch)
    monkeypatch.setattr("channels.db.close_old_connections", lambda: None)  # it would end the test's transaction
    monkeypatch.setattr(watching, "CHECK_ACCESS_EVERY_S", 0.01)
    settings.CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    headers = [(name.encode(), value.encode()) for name, value in headers_of(buyer).items()]
    scope = {"type": "websocket", "path": f"/ws/runs/{launch(buyer).pk}", "query_string": b"", "headers": headers}

    async def watch():
        socket = ApplicationCommunicator(URLRouter(sockets.routes), scope)
        await socket.send_input({"type": "websocket.connect"})
        assert (await socket.receive_output(60))["type"] == "websocket.accept"
        assert "run.started" in (await socket.receive_output(60))["text"]
        await sync_to_async(end_access)(buyer)
        assert await socket.receive_output(60) == {"type": "websocket.close", "code": sockets.CLOSE_NO_ACCESS}
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(60)

    async_to_sync(watch)()
