"""Every tool that this machine has, for one buyer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from agents_runtime.core.tools import Tool, Toolbox
from agents_runtime.tools import email, fetch, http, image, inside, mcp_tools, reaching, settings, web_search
from agents_runtime.tools.secrets import Secret
from agents_runtime.tools.settings import NotSetUp, Settings

OUTSIDE: dict[str, Callable[[Settings], Tool]] = {
    "fetch": fetch.tool,
    "web_search": web_search.tool,
    "http": http.tool,
    "email": email.tool,
    "image": image.tool,
}


def toolbox(secrets: Sequence[Secret] = (), more: Sequence[Tool] = ()) -> Toolbox:
    """Quick, and makes no request: every listing page calls it. Raises BadInput if the operator's file is faulty."""
    own = inside.tools()
    chosen = operators_settings(own)
    ready, missing = [*own.ready.values(), *more], dict(own.missing)
    for name, make in OUTSIDE.items():
        try:
            ready.append(make(chosen))
        except NotSetUp as lack:
            missing[name] = str(lack)
    for name, server in chosen.mcp.items():
        try:
            ready += mcp_tools.tools(name, server)
        except NotSetUp as lack:
            missing[name] = str(lack)
    reach = partial(reaching.granted, private_hosts=chosen.private_hosts, secrets=tuple(secrets))
    return Toolbox({tool.name: _priced(tool, chosen.prices) for tool in ready}, missing, reach)


def operators_settings(own: Toolbox) -> Settings:
    return settings.read([*own.ready, *own.missing, *OUTSIDE])


def private_hosts() -> tuple[str, ...]:
    return operators_settings(inside.tools()).private_hosts


def _priced(tool: Tool, prices: dict[str, int]) -> Tool:
    return replace(tool, price_micros=prices.get(tool.name, prices.get(tool.name.partition(".")[0], tool.price_micros)))
