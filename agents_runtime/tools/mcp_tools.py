"""The tools of the operator's MCP servers, from the listing that `doctor` last saved.

A saved listing needs no request at launch, and a server cannot change what models are told without the operator.
"""

import asyncio
import hashlib
import importlib
import json
import re
from functools import partial
from pathlib import Path
from typing import Any

from agents_runtime.core import folders
from agents_runtime.core.text import printable
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools.foreign_schemas import simplified
from agents_runtime.tools.settings import McpServer, NotSetUp, key_in

MAX_DESCRIPTION_CHARS = 1_000
ALL = "*"


def tools(name: str, server: McpServer) -> list[Tool]:
    for setting in (server.key_setting, *server.env.values()):
        key_in(setting)
    try:
        listed = [_tool(name, server, **each) for each in json.loads(_listing(name, server).read_bytes())]
    except (OSError, ValueError, TypeError):
        raise NotSetUp("Its tools are not listed yet. The operator must run `agentstore doctor`.") from None
    if not listed:
        raise NotSetUp("The server offers no tool that can be used.")
    return listed


async def refresh(name: str, server: McpServer) -> list[str]:
    """Asks the server for its tools, and saves them. Returns the names of those that cannot be used."""
    from agents_runtime.tools import mcp_session, private_files

    usable, unusable = [], []
    for offered in await mcp_session.list_tools(server):
        parameters = simplified(offered.input_schema)
        if parameters is not None and re.fullmatch(r"[\w.-]{1,80}", f"{name}.{offered.name}"):
            description = " ".join(printable(offered.description or offered.name).split())[:MAX_DESCRIPTION_CHARS]
            usable.append({"name": offered.name, "description": description, "parameters": parameters})
        else:
            unusable.append(printable(offered.name[:80]))
    private_files.write(_listing(name, server), json.dumps(usable, indent=2))
    return unusable


def _listing(name: str, server: McpServer) -> Path:
    which = hashlib.sha256(json.dumps([server.url, server.command]).encode()).hexdigest()[:12]
    return folders.home() / "mcp" / f"{name}-{which}.json"


def _tool(group: str, server: McpServer, /, *, name: str, description: str, parameters: dict[str, Any]) -> Tool:
    acts = name not in server.only_reads and ALL not in server.only_reads  # what a server says of itself is not trusted
    run = partial(_run, server, name)
    return Tool(f"{group}.{name}", description, parameters, run, is_outside=True, acts=lambda _: acts)


async def _run(server: McpServer, name: str, use: ToolUse) -> ToolResult:
    await asyncio.to_thread(importlib.import_module, "agents_runtime.tools.mcp_session")  # which takes a second
    from agents_runtime.tools import mcp_session

    return await mcp_session.call_tool(server, name, use.arguments)
