"""Passes one request to a leased server, and its answer back as it comes."""

import asyncio

import h11

from agents_runtime.core.sandbox import MIB
from agents_runtime.sandbox.lease import Lease
from marketplace.previews import headers
from marketplace.previews.visits import Problem, Visit, decoded, encoded

MAX_REQUEST_BYTES = 2 * MIB
MAX_ANSWER_BYTES = 16 * MIB
MAX_HEAD_BYTES = 64 * 1024
TIMEOUT_S = 30.0
_WHERE_TO_LOOK = "Its output and a Restart button are below the preview on the run's page."


async def forward(visit: Visit, lease: Lease) -> None:
    with lease.in_use():
        await lease.started()
        try:
            async with asyncio.timeout(TIMEOUT_S):
                if not lease.ending:
                    await _exchange(visit, await _body_of(visit), lease)
                    return
        except TimeoutError as error:
            raise Problem(504, "The server took too long", f"A request may take {TIMEOUT_S:g} s.") from error
        except (OSError, h11.ProtocolError) as error:
            if not lease.ending:
                raise Problem(502, "The server gave no proper answer", _WHERE_TO_LOOK) from error
        raise Problem(502, "The server has stopped", f"{lease.ending.reason} {_WHERE_TO_LOOK}")


async def _body_of(visit: Visit) -> bytes:
    """Read whole, because Python's http.server cannot read one that comes in chunks."""
    body = bytearray()
    while True:
        message = await visit.receive()
        if message["type"] == "http.disconnect":
            raise ConnectionResetError
        body += message.get("body", b"")
        if len(body) > MAX_REQUEST_BYTES:
            raise Problem(413, "The request is too large", f"It may hold {MAX_REQUEST_BYTES // MIB} MiB.")
        if not message.get("more_body"):
            return bytes(body)


async def _exchange(visit: Visit, body: bytes, lease: Lease) -> None:
    request = h11.Request(
        method=visit.method,
        target=f"{visit.raw_path}{visit.query}".encode("latin-1"),
        headers=encoded(headers.to_server(visit, len(body))),
    )
    http = h11.Connection(h11.CLIENT, max_incomplete_event_size=MAX_HEAD_BYTES)
    reader, writer = await asyncio.open_unix_connection(sock=lease.connect())
    try:
        for part in (request, h11.Data(body), h11.EndOfMessage()):
            writer.write(http.send(part) or b"")
        await _pass_answer(http, reader, visit)
    finally:
        writer.transport.abort()


async def _pass_answer(http: h11.Connection, reader: asyncio.StreamReader, visit: Visit) -> None:
    too_large = Problem(502, "The server's answer is too large", f"It may hold {MAX_ANSWER_BYTES // MIB} MiB.")
    received_bytes = 0
    while not isinstance(event := http.next_event(), h11.EndOfMessage):
        if isinstance(event, h11.Response):
            answered = dict(decoded(event.headers))
            if event.status_code > 599:
                raise h11.RemoteProtocolError("There is no such status.")
            if int(answered.get("content-length", 0)) > MAX_ANSWER_BYTES:
                raise too_large
            await visit.begin(event.status_code, list(headers.to_browser(visit, decoded(event.headers))))
        elif isinstance(event, h11.Data):
            await visit.write(bytes(event.data))
        elif not isinstance(event, h11.InformationalResponse):
            chunk = await reader.read(MAX_HEAD_BYTES)
            received_bytes += len(chunk)
            if received_bytes > MAX_HEAD_BYTES + MAX_ANSWER_BYTES:
                raise too_large
            http.receive_data(chunk)
    await visit.write(b"", is_last=True)
