"""Talks to an MCP server through the official SDK. Each use has a session of its own, so buyers share none."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from agents_runtime.core.outbound import Unreachable
from agents_runtime.core.text import printable
from agents_runtime.core.tools import Arguments, ToolResult
from agents_runtime.tools.addresses import Permit
from agents_runtime.tools.guard import Guard, Network
from agents_runtime.tools.reaching import host_of
from agents_runtime.tools.scrubbing import Scrubber
from agents_runtime.tools.settings import McpServer, key_in

MAX_TOOLS = 500
MAX_PAGES = 50
MAX_PROCESSES = 16
LISTING_DEADLINE_S = 60

_processes = asyncio.Semaphore(MAX_PROCESSES)


async def list_tools(server: McpServer) -> list[types.Tool]:
    found: list[types.Tool] = []
    try:
        async with asyncio.timeout(LISTING_DEADLINE_S), _session(server) as client:
            cursor = None
            for _ in range(MAX_PAGES):
                page = await client.list_tools(cursor=cursor)
                found += page.tools
                if not (cursor := page.next_cursor):
                    break
    except Exception as error:  # the SDK lets through whatever its transports raise, in groups
        raise Unreachable(f"Its tools could not be listed: {_cause(server, error)}") from None
    if cursor or len(found) > MAX_TOOLS:
        raise Unreachable(f"It has more than {MAX_TOOLS} tools, or {MAX_PAGES} pages of them.")
    return found


async def call_tool(server: McpServer, name: str, arguments: Arguments) -> ToolResult:
    result, doubt = None, ""
    try:
        async with _session(server) as client:
            doubt = " It may still have had its effect."
            result = await client.call_tool(name, dict(arguments))
    except Exception as error:
        if result is None:  # a session that ends badly does not undo its result
            raise Unreachable(f"The MCP server gave no result: {_cause(server, error)}{doubt}") from None
    assert result
    text = "\n".join(map(_as_text, result.content))
    if not text and result.structured_content is not None:
        text = json.dumps(result.structured_content, ensure_ascii=False)
    return ToolResult(_scrubbed(server, text), ok=not result.is_error)


@asynccontextmanager
async def _session(server: McpServer) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if server.url:
            host, key = host_of(server.url), key_in(server.key_setting)
            headers = {"Accept-Encoding": "identity", **({"Authorization": f"Bearer {key}"} if key else {})}
            guard = Guard(Permit({host}, {host}), Network())
            http = httpx2.AsyncClient(transport=guard, headers=headers, trust_env=False)
            transport = streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
        else:
            await stack.enter_async_context(_processes)
            program, *words = server.command
            env = {name: key_in(setting) for name, setting in server.env.items()}
            # Celery replaces sys.stderr with something that a child process cannot write to.
            errors = sys.__stderr__ or sys.stderr
            transport = stdio_client(StdioServerParameters(command=program, args=words, env=env), errors)
        yield await stack.enter_async_context(Client(transport, cache=None, validate_tool_results=False))


def _as_text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return str(block.uri)
    if isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    return f"[The {block.type} that came with this is left out.]"


def _cause(server: McpServer, error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    said = error.message if isinstance(error, MCPError) else getattr(error, "strerror", None) or str(error)
    return f"{_scrubbed(server, said)[:500].rstrip('.') or type(error).__name__}."


def _scrubbed(server: McpServer, text: str) -> str:
    return printable(Scrubber(map(key_in, (server.key_setting, *server.env.values()))).text(text))
