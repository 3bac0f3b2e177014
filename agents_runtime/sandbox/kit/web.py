"""HTTP from a sandbox, which has no network: the worker makes the request, if the command was given an `outbound`."""

import json
import socket
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

_CHANNEL = "\0outbound"


class Unreachable(OSError):
    """The request was refused or got no answer. An HTTP status, even 500, is an answer."""


@dataclass(frozen=True)
class Response:
    url: str  # after any redirects
    status: int
    headers: dict[str, str]  # with lower-case names
    body: bytes

    @property
    def text(self) -> str:
        from email.message import Message

        declared = Message()
        declared["content-type"] = self.headers.get("content-type", "")
        with suppress(LookupError):
            return self.body.decode(declared.get_content_charset("utf-8"), errors="replace")
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        return json.loads(self.body)


def request(
    url: str,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes | str = b"",
    *,
    follows_redirects: bool = True,
) -> Response:
    content = body.encode() if isinstance(body, str) else body
    head = {"url": url, "method": method.upper(), "headers": dict(headers or {}), "length": len(content)}
    with socket.socket(socket.AF_UNIX) as channel:
        if channel.connect_ex(_CHANNEL):
            raise Unreachable("This command may make no requests, or no more.")
        with suppress(ConnectionError):  # one that is too large is refused before all of it is read
            channel.sendall(json.dumps({**head, "follows_redirects": follows_redirects}).encode() + b"\n" + content)
        with channel.makefile("rb") as stream:
            answer = json.loads(stream.readline())
            if "error" in answer:
                raise Unreachable(answer["error"])
            return Response(answer["url"], answer["status"], answer["headers"], stream.read(answer["length"]))
