"""What `doctor` finds out about the operator's services. It sends no mail and buys no picture."""

import asyncio
from collections.abc import Callable
from functools import partial

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.money import format_usd
from agents_runtime.core.outbound import HttpRequest, Unreachable
from agents_runtime.tools import catalogue, email, image, inside, mcp_tools, reaching, web_search
from agents_runtime.tools.settings import Images, Mail, McpServer, NotSetUp, Service, Settings, key_in


def checks() -> dict[str, Callable[[], str]]:
    """One for each service in tools.yaml. Each gives its finding, or raises Unavailable."""
    chosen = catalogue.operators_settings(inside.tools())
    found: dict[str, Callable[[], str]] = {}
    if chosen.web_search:
        found["web_search"] = partial(_search, chosen.web_search)
    if chosen.email:
        found["email"] = partial(_mail, chosen.email)
    if chosen.image:
        found["image"] = partial(_images, chosen, chosen.image)
    found |= {name: partial(_mcp, name, server) for name, server in chosen.mcp.items()}
    return {name: partial(_reported, check) for name, check in found.items()}


def _reported(check: Callable[[], str]) -> str:
    try:
        return check()
    except (NotSetUp, Unreachable) as fault:
        raise Unavailable(str(fault)) from fault


def _search(service: Service) -> str:
    asyncio.run(web_search.search(service, reaching.service(service), "weather"))
    return f"{service.url} answers a search"


def _mail(mail: Mail) -> str:
    with email.signed_in(mail, key_in(mail.key_setting)):
        return f"{mail.host} accepts {'the user name and password' if mail.username else 'a connection'}"


def _images(chosen: Settings, service: Images) -> str:
    image.tool(chosen)

    async def status() -> int:
        return (await reaching.service(service)(HttpRequest(f"{service.url.rstrip('/')}/models"))).status

    if asyncio.run(status()) == 401:
        raise Unreachable(f"{service.url} refuses the key. Check image.key_setting.")
    return f"{service.url} answers; {service.model} costs buyers {format_usd(chosen.prices['image'])} a picture"


def _mcp(name: str, server: McpServer) -> str:
    unusable = asyncio.run(mcp_tools.refresh(name, server))
    tools = mcp_tools.tools(name, server)
    if unknown := set(server.only_reads) - {mcp_tools.ALL, *(tool.name.partition(".")[2] for tool in tools)}:
        raise NotSetUp(f"only_reads names {', '.join(sorted(unknown))}, which it does not offer.")
    listed = ", ".join(tool.name + ("" if tool.acts({}) else " (only reads)") for tool in tools)
    return listed + (f"; left out for their names or schemas: {', '.join(unusable)}" if unusable else "")
