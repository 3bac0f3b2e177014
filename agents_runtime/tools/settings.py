"""The operator's tools.yaml."""

import os
import re
from collections.abc import Collection
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import parse_usd
from agents_runtime.language import document
from agents_runtime.language.sections import Section, read_section, suggest
from agents_runtime.tools.addresses import HOST_NAME

FILE = "tools.yaml"
MAILBOX = re.compile(r"(?=.{1,254}\Z)[\w+'=-]+(\.[\w+'=-]+)*@[a-z0-9-]+(\.[a-z0-9-]+)+", re.ASCII | re.IGNORECASE)


class NotSetUp(Exception):
    """The message says what the operator must do. Buyers read it too, so it holds no path or address."""


def _price(text: object) -> int:
    try:
        return parse_usd("" if text is None else str(text))
    except BadInput as error:
        raise ValueError(str(error)) from error


def _url(url: str) -> str:
    parts = urlsplit(url)
    is_plain = url.isascii() and url.isprintable() and "@" not in parts.netloc
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not is_plain:
        raise ValueError("must be an http or https address with no password, such as http://127.0.0.1:8080.")
    return url


def _private_host(text: str) -> str:
    if not HOST_NAME.fullmatch(re.sub(r":[1-9][0-9]{0,4}\Z", "", text.lower())):
        raise ValueError("must be a host's name with an optional port, such as wiki.internal:8080.")
    return text.lower()


def _host(text: str) -> str:
    if not HOST_NAME.fullmatch(text.lower()):
        raise ValueError("must be a host's name, such as example.com.")
    return text.lower()


def _mailbox(text: str) -> str:
    if not MAILBOX.fullmatch(text):
        raise ValueError("must be a bare e-mail address, such as teams@example.com.")
    return text


def _key_setting(name: str) -> str:
    if not re.fullmatch(r"AGENTSTORE_[A-Z0-9_]+", name):
        raise ValueError("must be the name of a variable that starts with AGENTSTORE_, and not the key itself.")
    return name


Url = Annotated[str, AfterValidator(_url)]
Host = Annotated[str, AfterValidator(_host)]
KeySetting = Annotated[str, AfterValidator(_key_setting)]


class Service(Section):
    url: Url
    key_setting: KeySetting | None = None


class Images(Service):
    model: str
    size: str | None = None
    quality: str | None = None


class Mail(Section):
    host: Host
    port: int | None = Field(None, ge=1, le=65_535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: Annotated[str, AfterValidator(_mailbox)]
    username: str | None = Field(None, pattern=r"^[ -~]+$")
    key_setting: KeySetting | None = None
    max_recipients: int = Field(5, ge=1, le=100)
    domains: tuple[Host, ...] = ()  # of recipients; any, if empty

    @model_validator(mode="after")
    def _signs_in_whole(self) -> Self:
        if bool(self.username) != bool(self.key_setting):
            raise ValueError("needs both username and key_setting, or neither.")
        return self


class McpServer(Section):
    url: Url | None = None
    key_setting: KeySetting | None = None
    command: tuple[str, ...] = ()
    env: dict[str, KeySetting] = {}
    only_reads: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _is_reached_one_way(self) -> Self:
        if not (self.url or self.command) or ((self.url or self.key_setting) and (self.command or self.env)):
            raise ValueError("needs either url (with an optional key_setting) or command (with an optional env).")
        return self


class Settings(Section):
    private_hosts: tuple[Annotated[str, AfterValidator(_private_host)], ...] = ()
    web_search: Service | None = None
    image: Images | None = None
    email: Mail | None = None
    mcp: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,29}$")], McpServer] = {}
    prices: dict[str, Annotated[int, BeforeValidator(_price)]] = {}


def read(other_tools: Collection[str]) -> Settings:
    """Raises BadInput, with the line. `other_tools` are the names that can be priced, and that no server may take."""
    path = folders.home() / FILE
    text = document.read_text(path) if path.exists() else ""
    if all(line.lstrip()[:1] in ("", "#") for line in text.splitlines()):
        return Settings()
    source = document.parse(text, source=str(path))
    settings = read_section(Settings, source)
    known = [*other_tools, *settings.mcp]
    taken = [name for name in settings.mcp if name in other_tools or name == "skills"]
    unknown = [name for name in settings.prices if name not in known and name.partition(".")[0] not in settings.mcp]
    if problems := [
        *(source.problem(("mcp", name), "is the name of a built-in tool. Choose another.") for name in taken),
        *(source.problem(("prices", name), f"is not a tool. {suggest(name, known)}") for name in unknown),
    ]:
        raise document.InvalidDocument(source.source, problems)
    return settings


def key_in(setting: str | None) -> str:
    if not setting:
        return ""
    key = os.environ.get(setting, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise NotSetUp(f"The operator must set {setting} to its key, in one line of ASCII.")
    return key
