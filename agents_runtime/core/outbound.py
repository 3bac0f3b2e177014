"""How anything that a team does reaches another host."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

ANY_HOST = "*"  # any public one


@dataclass(frozen=True)
class HttpRequest:
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    follows_redirects: bool = True
    uses_secrets: bool = True

    @property
    def only_reads(self) -> bool:
        is_overridden = any("method" in name.lower() for name in self.headers)  # such as X-HTTP-Method-Override
        return self.method in ("GET", "HEAD") and not self.body and not is_overridden


@dataclass(frozen=True)
class HttpResponse:
    url: str  # after any redirects
    status: int
    headers: Mapping[str, str]  # with lower-case names; each Set-Cookie is a line of its own
    body: bytes  # decompressed


class Unreachable(Exception):
    """The request was refused or got no answer. The message is fit for a model and a buyer to read."""


Outbound = Callable[[HttpRequest], Awaitable[HttpResponse]]


async def nowhere(request: HttpRequest) -> HttpResponse:
    raise Unreachable("No host is granted to this run.")
