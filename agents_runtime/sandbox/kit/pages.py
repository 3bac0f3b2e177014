"""What an HTML page loads and holds."""

import posixpath
import re
from dataclasses import dataclass
from html.parser import HTMLParser
from urllib.parse import unquote

_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")


@dataclass(frozen=True)
class Link:
    """A script or a stylesheet."""

    line: int
    address: str
    is_module: bool = False

    @property
    def is_remote(self) -> bool:
        return bool(re.match(r"(https?:)?//", self.address, re.I))

    def path_from(self, page: str) -> str:
        path = unquote(re.split(r"[?#]", self.address)[0])
        return posixpath.normpath(posixpath.join(posixpath.dirname(page), path)).lstrip("/")


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.links: list[Link] = []
        self.scripts: list[tuple[int, str]] = []  # the inline ones, each with its first line
        self.handlers: list[tuple[int, str]] = []  # such as the value of onclick
        self.comments: list[tuple[int, str]] = []
        self.ids: set[str] = set()
        self._in_script = False
        self.feed(text)
        self.ends_in_script = self._in_script

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, line = {name: value or "" for name, value in attrs}, self.getpos()[0]
        self.ids.add(given.get("id", ""))
        self.handlers += [(line, code) for name, code in given.items() if name.startswith("on")]
        is_script = tag == "script" and given.get("type", "").lower() in _SCRIPT_TYPES
        is_stylesheet = tag == "link" and "stylesheet" in given.get("rel", "").lower()
        address = given.get("src" if is_script else "href", "").strip()
        if (is_script or is_stylesheet) and address and not address.startswith("data:"):
            self.links.append(Link(line, address, given.get("type") == "module"))
        self._in_script = is_script and not address

    def handle_endtag(self, tag: str) -> None:
        self._in_script = False

    def handle_data(self, data: str) -> None:
        if self._in_script and data.strip():
            self.scripts.append((self.getpos()[0], data))

    def handle_comment(self, data: str) -> None:
        self.comments.append((self.getpos()[0], data))
