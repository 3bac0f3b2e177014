"""Which store the commands talk to, and with which token."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.tools import private_files

STORE_SETTING, TOKEN_SETTING = "AGENTSTORE_STORE", "AGENTSTORE_TOKEN"


@dataclass(frozen=True)
class Login:
    url: str
    token: str = field(default="", repr=False)

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        with suppress(ValueError):
            return ip_address(host).is_loopback
        return host == "localhost"


def checked(url: str, token: str = "") -> Login:
    try:
        parts = urlsplit(url.strip() if "://" in url else f"https://{url.strip()}")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        is_sound = False
    if not (is_sound and url.isprintable()):
        raise BadInput("Give the store's address, such as https://store.example or http://127.0.0.1:8000.")
    login = Login(f"{parts.scheme}://{parts.netloc}", token.strip())
    if parts.scheme == "http" and not login.is_local:
        raise BadInput("Anyone on the way could read a token that is sent over http. Use the store's https address.")
    if not (login.token.isascii() and login.token.isprintable()):
        raise BadInput("That is not a token. Copy the whole of one, from the store's page /account/tokens.")
    return login


def current() -> Login:
    """The settings come before what `login` kept, whose token goes only to its own store."""
    url, token = os.environ.get(STORE_SETTING, ""), os.environ.get(TOKEN_SETTING, "")
    kept = None if url and token else saved()
    if not (url := url or (kept.url if kept else "")):
        raise BadInput(f"No store is known. Run `agentstore login URL`, or set {STORE_SETTING} and {TOKEN_SETTING}.")
    return checked(url, token or (kept.token if kept and kept.url == checked(url).url else ""))


def saved() -> Login | None:
    try:
        return checked(**json.loads(path().read_text(encoding="utf-8")))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, AttributeError) as error:
        raise BadInput(f"{path()} is damaged. Run `agentstore login URL` again.") from error


def save(login: Login) -> None:
    with private_files.lock(path()):
        private_files.write(path(), json.dumps(asdict(login)))


def path() -> Path:
    return folders.home() / "login.json"
