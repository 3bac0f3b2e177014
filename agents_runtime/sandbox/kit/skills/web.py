"""What a skill gets from `import web`. In a test, only the responses that the test lists are there."""

from collections.abc import Mapping
from json import dumps
from typing import Any

from .. import web as outside
from ..web import Response, Unreachable

__all__ = ["Response", "Unreachable", "get", "post", "request"]

canned: Mapping[str, str] | None = None


def request(method: str, url: str, *, headers: Mapping[str, str] | None = None, body: bytes | str = b"") -> Response:
    if canned is None:
        return outside.request(url, method, headers, body)
    if url not in canned:
        raise Unreachable(f"A test reaches no host, and this one lists no response for {url}")
    return Response(url, 200, {}, canned[url].encode())


def get(url: str, *, headers: Mapping[str, str] | None = None) -> Response:
    return request("GET", url, headers=headers)


def post(url: str, *, json: Any, headers: Mapping[str, str] | None = None) -> Response:
    return request("POST", url, headers={"content-type": "application/json", **(headers or {})}, body=dumps(json))
