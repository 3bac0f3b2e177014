"""Scripted hosts on loopback, and a network on which nothing else can be reached."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from agents_runtime.tools.guard import Network

PUBLIC = "93.184.216.34"  # only ever a value: `Closed` dials nothing but its own server


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: dict
    body: bytes


@dataclass(frozen=True)
class Reply:
    body: object = b""  # bytes, text, or else sent as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)  # a list gives the header several times
    raw: bytes | None = None  # sent in place of HTTP


def moved(location, status=302):
    return Reply(status=status, headers={"Location": location})


class Host(ThreadingHTTPServer):
    """`routes` maps a path to a Reply, or to a function from what was received to one."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"
        self.routes, self.received = {}, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        received = Received(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.received.append(received)
        reply = self.server.routes.get(self.path.partition("?")[0], Reply("nothing here", 404))
        with suppress(OSError):
            self.send(reply(received) if callable(reply) else reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def send(self, reply):
        if reply.raw is not None:
            self.wfile.write(reply.raw)
            return
        body = reply.body if isinstance(reply.body, bytes | str) else json.dumps(reply.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, values in {"Content-Length": str(len(body)), **reply.headers}.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *_):
        pass


class Closed(httpx2.AsyncBaseTransport):
    """A fake resolver, and a connector that notes the address it is given and dials the test's own server instead."""

    def __init__(self, plain, secure=None, trust=None):
        self.ports = {"http": plain.server_port, "https": (secure or plain).server_port}
        self.trust = trust or True
        self.names, self.looked_up, self.dialled, self.dead = {}, [], [], set()
        self.network = Network(self.resolve, lambda: self)

    async def resolve(self, host):
        self.looked_up.append(host)
        with suppress(OSError):
            return [socket.inet_ntoa(socket.inet_aton(host))]  # the odd spellings that a real resolver reads
        answer = [host] if ":" in host else self.names.get(host, [PUBLIC])
        return answer() if callable(answer) else answer

    async def handle_async_request(self, request):
        self.dialled.append(request.url.host)
        if request.url.host in self.dead:
            raise httpx2.ConnectError("refused")
        request.url = request.url.copy_with(host="127.0.0.1", port=self.ports[request.url.scheme])
        return await httpx2.AsyncHTTPTransport(verify=self.trust).handle_async_request(request)
