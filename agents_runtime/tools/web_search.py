"""`web_search`: the operator's SearXNG, through its JSON API."""

from functools import partial
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, ValidationError

from agents_runtime.core.outbound import HttpRequest, Outbound, Unreachable
from agents_runtime.core.text import printable
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools import reaching
from agents_runtime.tools.settings import FILE, NotSetUp, Service, Settings

DESCRIPTION = "Search the web. Gives the title, URL and a snippet of the best pages."
MAX_RESULTS = 6
MAX_SNIPPET_CHARS = 300
PARAMETERS = {
    "type": "object",
    "required": ["query"],
    "properties": {"query": {"type": "string", "minLength": 1, "maxLength": 400}},
    "additionalProperties": False,
}


class _Result(BaseModel):
    model_config = ConfigDict(defer_build=True)

    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Found(BaseModel):
    model_config = ConfigDict(defer_build=True)

    results: list[_Result]
    unresponsive_engines: list[list[str]] = []


def tool(settings: Settings) -> Tool:
    if not (service := settings.web_search):
        raise NotSetUp(f"The operator must name a SearXNG server under web_search in {FILE}.")
    run = partial(_run, service, reaching.service(service))
    return Tool("web_search", DESCRIPTION, PARAMETERS, run, is_outside=True)


async def _run(service: Service, outbound: Outbound, use: ToolUse) -> ToolResult:
    return ToolResult(await search(service, outbound, use.arguments["query"]))


async def search(service: Service, outbound: Outbound, query: str) -> str:
    base = service.url.rstrip("/").removesuffix("/search")
    # Not followed: a query such as `!!wp cats` makes SearXNG redirect to another site.
    url = f"{base}/search?{urlencode({'q': printable(query), 'format': 'json'})}"
    response = await outbound(HttpRequest(url, follows_redirects=False))
    if response.status == 403:
        raise Unreachable("The search server refused. The operator must add json to search.formats in its settings.")
    if response.status != 200:
        raise Unreachable(f"The search server answered HTTP {response.status}.")
    try:
        found = _Found.model_validate_json(response.body)
    except ValidationError:
        raise Unreachable("The search server's answer is not SearXNG's JSON.") from None
    results = [result for result in found.results if result.url][:MAX_RESULTS]
    if not results and found.unresponsive_engines:
        failures = "; ".join(": ".join(failure) for failure in found.unresponsive_engines[:MAX_RESULTS])
        raise Unreachable(f"Nothing was found, but some search engines failed ({failures}).")
    entries = (f"{_line(each.title)}\n{each.url}\n{_line(each.content)}".strip() for each in results)
    return printable("\n\n".join(entries)) or "Nothing was found."


def _line(text: str | None) -> str:
    return " ".join((text or "").split())[:MAX_SNIPPET_CHARS]
