"""A run's events as server-sent events."""

import json
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Any
from uuid import UUID

from django.db import connection
from django.http import StreamingHttpResponse
from rest_framework.renderers import JSONRenderer

from marketplace.accounts import tokens
from marketplace.accounts.models import ApiToken
from marketplace.runs import watching

MEDIA_TYPE = "text/event-stream"
LONGEST_S = 3600  # a client then connects again, with Last-Event-ID


class EventStream(JSONRenderer):
    """It lets a request ask for a stream. Only errors are rendered by it, and those stay JSON."""

    media_type, format = MEDIA_TYPE, "sse"

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        renderer_context["response"]["Content-Type"] = JSONRenderer.media_type
        return super().render(data)


def of_run(run_id: UUID, *, after: int, token: ApiToken) -> StreamingHttpResponse:
    if not connection.in_atomic_block:
        connection.close()  # or it would be kept from the pool until the stream ends
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_messages(run_id, after, token), content_type=MEDIA_TYPE, headers=headers)


async def _messages(run_id: UUID, after: int, token: ApiToken) -> AsyncIterator[str]:
    closes_at = time.monotonic() + LONGEST_S
    pages = watching.pages(run_id, after=after, may_watch=lambda: tokens.is_still_good(token))
    with suppress(watching.AccessEnded):  # the next request is told why
        async with aclosing(pages):
            async for page in pages:
                yield "".join(f"id: {each['seq']}\ndata: {json.dumps(each)}\n\n" for each in page) or ": waiting\n\n"
                if time.monotonic() > closes_at:
                    return
