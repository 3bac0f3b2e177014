"""`browser`: one visit to a web page, by a Chromium in the sandbox whose every request the worker makes.

A run can move between workers, so nothing outlasts a use: not the page, and not its cookies.
"""

import json
import os
from dataclasses import replace

from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.outbound import HttpRequest, HttpResponse, Outbound, Unreachable
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.core.tools import Arguments, Tool, ToolResult, ToolUse
from agents_runtime.tools.arguments import TEXT, parameters

LIMITS = SandboxLimits(timeout_s=150, requests=300)
MAX_URL_CHARS = 4_000
MAX_ACTIONS = 30
_READING = ("read", "open", "expect", "reload")
_ACTING = ("click", "type", "press")


def _acts(arguments: Arguments) -> bool:
    return any(action["do"] not in _READING for action in arguments.get("actions", ()))


async def _visit(use: ToolUse) -> ToolResult:
    url, acts = use.arguments["url"].strip(), _acts(use.arguments)
    if len(url) > MAX_URL_CHARS or not url.isprintable() or not url.lower().startswith(("http://", "https://")):
        raise BadInput(f"Give a url that starts with https:// or http://, of at most {MAX_URL_CHARS:,} characters.")
    actions = json.dumps(use.arguments.get("actions", [])).encode()
    outbound = _for_a_page(use.outbound, may_act=acts)
    result = await use.sandbox.run(Command(("visit", url), actions, LIMITS, browser=True, outbound=outbound), {})
    if result.exit_status == os.EX_UNAVAILABLE:
        raise Unavailable(result.report())
    doubt = "\n[It may still have had its effect.]" if acts and result.exceeded else ""
    return ToolResult(result.report() + doubt, result.passed)


def _for_a_page(outbound: Outbound, *, may_act: bool) -> Outbound:
    """Kept here, on the worker, since a page might take over the browser."""

    async def send(request: HttpRequest) -> HttpResponse:
        if not (may_act or request.only_reads):
            raise Unreachable("A visit that does not click, type or press sends only GET and HEAD requests.")
        return await outbound(replace(request, uses_secrets=False))  # or any page could use them as it likes

    return send


_ACTION = parameters({"do": {"type": "string", "enum": [*_READING, *_ACTING]}}, target=TEXT, text=TEXT)
TOOL = Tool(
    "browser",
    "Opens a web page in a fresh browser, does any actions in order, and shows its text, links and controls. "
    "An action's target is a label, a text or a CSS selector; its text is what to type or the key to press.",
    parameters({"url": TEXT}, actions={"type": "array", "items": _ACTION, "maxItems": MAX_ACTIONS}),
    _visit,
    is_outside=True,
    acts=_acts,
)
