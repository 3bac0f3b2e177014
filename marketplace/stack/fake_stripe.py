"""The fake Stripe of a local store that has no key. Its books are a file in the data folder, beside the database."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import NoReturn

from agents_runtime.core import folders
from marketplace.fake_stripe import api, charges, server, webhooks
from marketplace.fake_stripe.books import Books
from marketplace.gateway import connection

TICK_S = 0.1
TIDY_EVERY_S = 60


def claim_port() -> socket.socket:
    """The port that it had last time, if that is free, so that a checkout left open still works after a restart."""
    last = folders.home() / "fake-stripe.port"
    with suppress(OSError, ValueError, OverflowError):
        return socket.create_server(("127.0.0.1", int(last.read_text())))
    listener = socket.create_server(("127.0.0.1", 0))
    last.write_text(str(listener.getsockname()[1]))
    return listener


def serve(listener_fd: int, store_port: int) -> NoReturn:
    """As a child of `up`."""
    books, tidy_at = _books(), 0.0
    with server.serving(books, socket.socket(fileno=listener_fd)):
        while True:
            if time.monotonic() >= tidy_at:
                tidy_at = time.monotonic() + TIDY_EVERY_S
                with books.changing():
                    charges.expire_overdue(books)
                    api.forget_keys(books)
            webhooks.send_due(books, port=store_port, secret=connection.fake_webhook_secret())
            time.sleep(TICK_S)


@contextmanager
def for_a_command() -> Iterator[None]:
    """Serves the same books from this process, whether or not `up` is running. With a key, it does nothing."""
    if not connection.wants_fake():
        yield
        return
    with closing(_books()) as books, server.serving(books) as running:
        os.environ[connection.FAKE_SETTING] = running.address
        try:
            yield
        finally:
            del os.environ[connection.FAKE_SETTING]


def _books() -> Books:
    return Books(folders.home() / "fake-stripe.sqlite")
