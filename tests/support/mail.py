"""Reads the store's e-mail, as its addressee would."""

import re
from email import message_from_bytes, policy

from django.core import mail

from tests.support.waiting import until

_LINK = re.compile(r"https?://\S+")
_END_OF_MESSAGE = b"\n" + b"-" * 79 + b"\n"


def latest_link(store, address):
    """The link in the latest message with one that a real `Store`, with no mail server, wrote to the address."""
    return until(lambda: _last_link(_bodies_in(store.home / "mail", address)))


def latest_link_in_outbox(address):
    """The same, for the tests that run Django in this process."""
    link = _last_link(message.body for message in mail.outbox if address in message.to)
    assert link, f"no link was sent to {address}"
    return link


def _bodies_in(folder, address):
    for path in sorted(folder.glob("*.log"), key=lambda path: path.stat().st_mtime_ns):
        for whole in path.read_bytes().split(_END_OF_MESSAGE)[:-1]:
            message = message_from_bytes(whole, policy=policy.default)
            if message["To"] == address:
                yield message.get_content()


def _last_link(bodies):
    links = [found[0] for body in bodies if (found := _LINK.search(body))]
    return links[-1] if links else None
