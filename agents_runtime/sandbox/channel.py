"""Answers the HTTP requests of a sandbox, which has no network, by calling an Outbound. kit/web.py is the other end.

One connection carries one request and its answer. Each is a line of JSON, then a body of the stated length.
"""

import asyncio
import json
import os
import socket
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agents_runtime.core.outbound import HttpRequest, Outbound, Unreachable
from agents_runtime.core.sandbox import CommandResult, SandboxLimits
from agents_runtime.sandbox.jail import OnChannel

MAX_HEAD_BYTES = 64 * 1024
MAX_REFUSALS = 1_000  # of requests past the limit, after which the channel closes


class _Head(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)

    url: str
    method: str = Field(pattern=r"^[A-Z]{1,20}$")
    headers: dict[str, str]
    follows_redirects: bool
    length: int = Field(ge=0)


async def answering(
    outbound: Outbound, limits: SandboxLimits, run: Callable[[OnChannel], Coroutine[Any, Any, CommandResult]]
) -> CommandResult:
    """No request outlasts the command. Any error of `outbound` but Unreachable ends the command, and is raised."""
    listener: Future[socket.socket] = Future()

    def on_channel(descriptor: int) -> None:  # on the sandbox's thread
        if listener.set_running_or_notify_cancel():
            listener.set_result(socket.socket(fileno=os.dup(descriptor)))

    channel = _Channel(outbound, limits, listener)
    command = asyncio.create_task(run(on_channel))
    tasks = [command, *(asyncio.create_task(channel.serve()) for _ in range(limits.requests_at_once))]
    try:
        for finished in asyncio.as_completed(tasks):
            await finished
            if command.done():
                break
        return command.result()
    finally:
        for task in tasks:
            task.cancel()
        try:
            await asyncio.wait(tasks)
        finally:
            if not listener.cancel():
                listener.result().close()


class _Channel:
    def __init__(self, outbound: Outbound, limits: SandboxLimits, listener: Future[socket.socket]) -> None:
        self._outbound = outbound
        self._limits = limits
        self._listener = listener
        self._turn = asyncio.Lock()
        self._requests = 0
        self._traffic_bytes = 0

    async def serve(self) -> None:
        """One request at a time."""
        while connection := await self._accept():
            number = self._requests
            reader, writer = await asyncio.open_unix_connection(sock=connection, limit=MAX_HEAD_BYTES)
            writer.transport.set_write_buffer_limits(0)  # so that draining sends all of it
            try:
                try:
                    head, body = await self._answer(await self._read(reader), number)
                except Unreachable as refusal:
                    head, body = {"error": str(refusal)}, b""
                writer.write(json.dumps({**head, "length": len(body)}).encode() + b"\n" + body)
                with suppress(OSError):  # the program has stopped waiting
                    await writer.drain()
            finally:
                writer.transport.abort()

    async def _accept(self) -> socket.socket | None:
        async with self._turn:
            listener = await asyncio.wrap_future(self._listener)
            if self._requests >= self._limits.requests + MAX_REFUSALS:
                listener.shutdown(socket.SHUT_RDWR)
                return None
            listener.setblocking(False)
            connection, _ = await asyncio.get_running_loop().sock_accept(listener)
            self._requests += 1
            return connection

    async def _read(self, reader: asyncio.StreamReader) -> HttpRequest:
        try:
            head = _Head.model_validate_json(await reader.readuntil())
            if head.length > self._limits.request_bytes:
                raise Unreachable(f"A request's body has at most {self._limits.request_bytes:,} bytes.")
            body = await reader.readexactly(head.length)
        except asyncio.LimitOverrunError as error:
            raise Unreachable(f"A request's address and headers have at most {MAX_HEAD_BYTES:,} bytes.") from error
        except (ValidationError, EOFError, OSError) as error:
            raise Unreachable("The request is malformed. Its address, method and headers must be text.") from error
        return HttpRequest(head.url, head.method, head.headers, body, head.follows_redirects)

    async def _answer(self, request: HttpRequest, number: int) -> tuple[dict[str, Any], bytes]:
        if number > self._limits.requests:
            raise Unreachable(f"One command makes at most {self._limits.requests:,} requests.")
        self._carry(request.body)
        response = await self._outbound(request)
        self._carry(response.body)
        return {"url": response.url, "status": response.status, "headers": dict(response.headers)}, response.body

    def _carry(self, body: bytes) -> None:
        self._traffic_bytes += len(body)
        if self._traffic_bytes > self._limits.traffic_bytes:
            raise Unreachable(f"One command sends and receives at most {self._limits.traffic_bytes:,} bytes.")
