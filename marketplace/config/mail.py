"""The server that the store's own e-mail goes through."""

import os
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}


class Server(NamedTuple):
    host: str = ""
    port: int = 0
    user: str = ""
    password: str = ""
    starts_tls: bool = False
    is_tls: bool = False


def server() -> Server:
    """One with no host, if the setting is left out."""
    if not (given := os.environ.get("AGENTSTORE_MAIL_URL")):
        return Server()
    with suppress(ValueError):
        url = urlsplit(given)
        if url.scheme in _PORTS and url.hostname:
            login = unquote(url.username or ""), unquote(url.password or "")
            secured = url.scheme == "smtp+starttls", url.scheme == "smtps"
            return Server(url.hostname, url.port or _PORTS[url.scheme], *login, *secured)
    raise ImproperlyConfigured(
        f"AGENTSTORE_MAIL_URL must be SCHEME://USER:PASSWORD@HOST:PORT, with one of these schemes: {', '.join(_PORTS)}."
    )
