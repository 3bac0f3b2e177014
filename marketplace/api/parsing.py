"""Limits on what a request may carry."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from marketplace.api import errors

Application = Callable[..., Awaitable[None]]


class BoundedJson(JSONParser):
    def parse(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super().parse(*arguments, **keywords)
        except RecursionError as error:
            raise ParseError("The JSON is nested too deeply.") from error


def limit_bodies(application: Application) -> Application:
    """Django would spool a body of any size to disk before it looked at its own limit."""
    most_bytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    refusal = json.dumps(errors.body("too_large", f"A request holds at most {most_bytes:,} bytes.")).encode()

    async def limited(scope: Any, receive: Callable[[], Awaitable[Any]], send: Application) -> None:
        received_bytes = 0

        async def receive_within_limit() -> Any:
            nonlocal received_bytes
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes <= most_bytes:
                return message
            await send(
                {"type": "http.response.start", "status": 413, "headers": [(b"content-type", b"application/json")]}
            )
            await send({"type": "http.response.body", "body": refusal})
            return {"type": "http.disconnect"}

        await application(scope, receive_within_limit, send)

    return limited
