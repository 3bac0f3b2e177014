"""`http`: one request to an API."""

import json
from contextlib import suppress

from agents_runtime.core.outbound import HttpRequest
from agents_runtime.core.text import well_formed
from agents_runtime.core.tools import Arguments, Tool, ToolResult, ToolUse
from agents_runtime.tools import pages
from agents_runtime.tools.headers import READING_METHODS
from agents_runtime.tools.settings import Settings

DESCRIPTION = "Send an HTTP request to a web API. The buyer's key for that host is added for you."
SHOWN_HEADERS = ("location", "link", "retry-after")
PARAMETERS = {
    "type": "object",
    "required": ["url"],
    "properties": {
        "method": {"type": "string", "enum": [*READING_METHODS, "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]},
        "url": {"type": "string"},
        "headers": {"type": "object", "additionalProperties": {"type": "string"}},
        "body": {"type": "string"},
    },
    "additionalProperties": False,
}


def tool(settings: Settings) -> Tool:
    return Tool("http", DESCRIPTION, PARAMETERS, _run, is_outside=True, acts=_acts)


def _acts(arguments: Arguments) -> bool:
    body = well_formed(arguments.get("body", "")).encode()
    return not HttpRequest("", arguments.get("method", "GET"), arguments.get("headers", {}), body).only_reads


async def _run(use: ToolUse) -> ToolResult:
    given = use.arguments
    body = well_formed(given.get("body", ""))
    headers = {**({"content-type": _type_of(body)} if body else {}), **given.get("headers", {})}
    # What was approved is one request to one address.
    request = HttpRequest(given["url"], given.get("method", "GET"), headers, body.encode(), not _acts(given))
    response = await use.outbound(request)
    shown = response.headers if request.method in ("HEAD", "OPTIONS") else SHOWN_HEADERS
    head = [f"HTTP {response.status}", *(f"{x}: {response.headers[x]}" for x in shown if x in response.headers)]
    if (text := pages.text_of(response)) is None:
        text = f"[{len(response.body):,} bytes of {pages.media_type(response) or 'data'}]"
    output = "\n".join([*head, "", text + pages.cut_note(response)]).rstrip()
    return ToolResult(output, ok=response.status < 400)


def _type_of(body: str) -> str:
    with suppress(ValueError, RecursionError):
        json.loads(body)
        return "application/json"
    return "text/plain; charset=utf-8"
