"""One request to a preview's origin. Every answer goes through here, so that none lacks the confining headers."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.template.loader import render_to_string

from marketplace.previews import storage

# No pop-ups, and no navigating the page around the frame. The origin is kept, for localStorage: it is not the store's.
SANDBOX_FLAGS = "allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-pointer-lock"
HTML = "text/html; charset=utf-8"
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:",  # 'self' is one host and one port
    "form-action 'self'",
    "object-src 'none'",
    f"sandbox {SANDBOX_FLAGS}",
)
_CONFINEMENT = {
    "content-security-policy": "; ".join(_POLICY),
    "referrer-policy": "same-origin",  # the address is the secret; no-referrer would send forms with `Origin: null`
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "origin-agent-cluster": "?1",
    "permissions-policy": "camera=(), microphone=(), geolocation=(), payment=(), usb=()",
    "x-dns-prefetch-control": "off",
    "x-robots-tag": "noindex",
    "cache-control": "no-store",  # a live run's files change under the same names
}

Headers = Sequence[tuple[str, str]]


class Problem(Exception):
    """Answered with a page of ours that says what went wrong."""

    def __init__(self, status: int, title: str, detail: str) -> None:
        super().__init__(f"{title}: {detail}")
        self.status, self.title, self.detail = status, title, detail


@dataclass
class Visit:
    origin: str
    scope: dict[str, Any]
    receive: Callable[[], Awaitable[dict[str, Any]]]
    send: Callable[[dict[str, Any]], Awaitable[None]]
    _has_begun: bool = False
    _opening: bytes | None = None  # of a page, held back until the script can be put in

    @property
    def method(self) -> str:
        return str(self.scope["method"])

    @property
    def raw_path(self) -> str:
        return bytes(self.scope["raw_path"]).decode("latin-1")

    @property
    def query(self) -> str:
        """With its question mark, or empty."""
        return f"?{self.scope['query_string'].decode('latin-1')}" if self.scope["query_string"] else ""

    @property
    def headers(self) -> Headers:
        return decoded(self.scope["headers"])

    async def begin(self, status: int, headers: Headers) -> None:
        self._has_begun = True
        self._opening = b"" if storage.is_needed(dict(self.headers), dict(headers)) else None
        confined = encoded([*headers, *_CONFINEMENT.items()])
        await self.send({"type": "http.response.start", "status": status, "headers": confined})

    async def write(self, chunk: bytes, *, is_last: bool = False) -> None:
        if self._opening is not None:
            self._opening += chunk
            if len(self._opening) < storage.OPENING_BYTES and not is_last:
                return
            chunk, self._opening = storage.added_to(self._opening), None
        await self.send({"type": "http.response.body", "body": chunk, "more_body": not is_last})

    async def answer(self, status: int, headers: Headers, body: bytes = b"") -> None:
        await self.begin(status, headers)
        await self.write(body, is_last=True)

    async def explain(self, problem: Problem) -> None:
        if not self._has_begun:  # otherwise the connection is dropped, which tells the browser that the answer is cut
            page = render_to_string("previews/problem.html", {"problem": problem})
            await self.answer(problem.status, [("content-type", HTML)], page.encode())


def decoded(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers]


def encoded(headers: Iterable[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
