"""The transport under every HTTP request of a tool. It looks a host up once, and connects to what it checked."""

import asyncio
import functools
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import httpx2

from agents_runtime.core.outbound import Unreachable
from agents_runtime.core.sandbox import MIB
from agents_runtime.tools.addresses import Permit, is_public

MAX_RESPONSE_BYTES = 16 * MIB
MAX_ADDRESSES_TRIED = 4
CONNECT_TIMEOUT_S = 10
DEFAULT_PORTS = {"http": 80, "https": 443}

# A look-up cannot be cancelled, so slow ones must not fill the pool that the rest of the worker uses.
_look_ups = ThreadPoolExecutor(16, "look-up")
logging.getLogger("httpcore2").setLevel(logging.INFO)  # its debug lines quote headers that are not yet scrubbed


async def _resolve(host: str) -> list[str]:
    loop = asyncio.get_running_loop()
    found = await loop.run_in_executor(_look_ups, socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _connector() -> httpx2.AsyncBaseTransport:
    # No connection is kept, since one that was verified for one name could be reused for another at its address.
    return httpx2.AsyncHTTPTransport(verify=_tls(), limits=httpx2.Limits(max_keepalive_connections=0))


@dataclass(frozen=True)
class Network:
    resolve: Callable[[str], Awaitable[Sequence[str]]] = _resolve
    connector: Callable[[], httpx2.AsyncBaseTransport] = _connector  # is given requests to addresses, never to names


def host_and_port(url: httpx2.URL) -> tuple[str, int]:
    port = DEFAULT_PORTS.get(url.scheme, 0) if url.port is None else url.port
    return url.raw_host.decode().lower().removesuffix("."), port


def require_small(size_bytes: int) -> None:
    if size_bytes > MAX_RESPONSE_BYTES:
        raise Unreachable(f"The response is larger than {MAX_RESPONSE_BYTES // MIB} MiB.")


class Guard(httpx2.AsyncBaseTransport):
    def __init__(self, permit: Permit, network: Network) -> None:
        self._permit = permit
        self._resolve = network.resolve
        self._connector = network.connector()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        *others, last = await self._checked_addresses(request.url)
        for address in others:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):  # nothing has been sent yet
                return await self._send(request, address)
        return await self._send(request, last)

    async def aclose(self) -> None:
        await self._connector.aclose()

    async def _checked_addresses(self, url: httpx2.URL) -> list[str]:
        host, port = host_and_port(url)
        if url.scheme not in DEFAULT_PORTS or not host or not 0 < port < 2**16:
            raise Unreachable("Give a whole http or https address, such as https://example.com/page.")
        if url.userinfo:
            raise Unreachable("An address cannot hold a user name or a password.")
        if not self._permit.covers(host):
            granted = ", ".join(sorted(self._permit.hosts)) or "none"
            raise Unreachable(f"The host {host} is not granted. Granted hosts: {granted}.")
        addresses: Sequence[str] = ()
        with suppress(OSError, UnicodeError):
            addresses = await self._resolve(host)
        if not addresses:
            raise Unreachable(f"No host is called {host}.")
        if not self._permit.may_be_private(host, port) and not all(map(is_public, addresses)):
            raise Unreachable(
                f"{host} is not on the public internet. The operator must list a private host, and the buyer must "
                "grant it by name."
            )
        return list(dict.fromkeys(addresses))[:MAX_ADDRESSES_TRIED]

    async def _send(self, request: httpx2.Request, address: str) -> httpx2.Response:
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={"sni_hostname": host_and_port(request.url)[0], "timeout": {"connect": CONNECT_TIMEOUT_S}},
        )
        response = await self._connector.handle_async_request(pinned)
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Bounded(response.stream)
        return response


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size_bytes = 0
        async for chunk in self._stream:
            require_small(size_bytes := size_bytes + len(chunk))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
