"""Limits on what a request may carry."""

import json
import re
from collections.abc import Awaitable, Callable
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser, JSONParser
from rest_framework.request import Request

from agents_runtime.core.sandbox import MIB
from agents_runtime.steps.question import MAX_UPLOAD_BYTES
from agents_runtime.workspace.archive import MAX_ZIP_BYTES
from marketplace.api import errors

Application = Callable[..., Awaitable[None]]

_TAKES_A_ZIP = re.compile(r"/api/v1/uploads|/teams/[\w-]+/launch|/runs/[\w-]+/change")
_TAKES_A_FILE = re.compile(
    r"/api/v1/inbox/[\w-]+/file|/inbox/[\w-]+|/runs/[\w-]+/answer|(/api/v1)?/studio/import|/api/v1/suites|(/operator)?/suites(/new)?"
)


class BoundedJson(JSONParser):
    def parse(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super().parse(*arguments, **keywords)
        except RecursionError as error:
            raise ParseError("The JSON is nested too deeply.") from error


class Bytes(BaseParser):
    """Clients label a zip in many ways, and its first bytes say more than any of them."""

    media_type = "*/*"

    def parse(self, stream: IO[Any], *arguments: Any, **keywords: Any) -> Any:
        return stream.read(MAX_ZIP_BYTES + 1)


def body_of(request: Request) -> bytes:
    """For a view that parses Bytes."""
    data: object = request.data  # with no body at all, no parser is called
    return data if isinstance(data, bytes) else b""


def limit_bodies(application: Application) -> Application:
    """Django would spool a body of any size to disk before it looked at its own limit."""

    async def limited(scope: Any, receive: Callable[[], Awaitable[Any]], send: Application) -> None:
        most_bytes, refusal = _limit(scope)
        received_bytes = 0

        async def receive_within_limit() -> Any:
            nonlocal received_bytes
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes <= most_bytes:
                return message
            is_api = errors.is_for_a_program(scope["path"])
            kind = b"application/json" if is_api else b"text/plain"
            body = json.dumps(errors.body("too_large", refusal)) if is_api else refusal
            await send({"type": "http.response.start", "status": 413, "headers": [(b"content-type", kind)]})
            await send({"type": "http.response.body", "body": body.encode()})
            return {"type": "http.disconnect"}

        await application(scope, receive_within_limit, send)

    return limited


def _limit(scope: Any) -> tuple[int, str]:
    most_bytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if scope["method"] == "POST" and _TAKES_A_ZIP.fullmatch(scope["path"]):
        return most_bytes + MAX_ZIP_BYTES, f"An upload is at most {MAX_ZIP_BYTES // MIB} MiB. Choose a smaller one."
    if scope["method"] == "POST" and _TAKES_A_FILE.fullmatch(scope["path"]):
        return most_bytes + MAX_UPLOAD_BYTES, f"A file is at most {MAX_UPLOAD_BYTES // MIB} MiB. Choose a smaller one."
    return most_bytes, f"A request holds at most {most_bytes:,} bytes."
