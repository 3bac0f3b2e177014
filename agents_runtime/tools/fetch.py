"""`fetch`: the readable text of a page."""

import asyncio

from agents_runtime.core.outbound import HttpRequest
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools import pages
from agents_runtime.tools.settings import Settings

SHOWN_ERROR_CHARS = 500
PARAMETERS = {
    "type": "object",
    "required": ["url"],
    "properties": {"url": {"type": "string"}},
    "additionalProperties": False,
}


def tool(settings: Settings) -> Tool:
    return Tool("fetch", "Read the text and links of a web page, given its URL.", PARAMETERS, _run, is_outside=True)


async def _run(use: ToolUse) -> ToolResult:
    response = await use.outbound(HttpRequest(use.arguments["url"], headers={"Accept": "text/html, */*;q=0.8"}))
    text = await asyncio.to_thread(pages.readable, response)
    if response.status >= 300:
        return ToolResult(f"HTTP {response.status}\n{(text or '')[:SHOWN_ERROR_CHARS]}".strip(), ok=False)
    if text is None:
        return ToolResult(f"That is not a page or text, but {pages.media_type(response) or 'a file'}.", ok=False)
    return ToolResult(text or "The page has no text. It may need a browser.")
