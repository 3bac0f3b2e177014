"""The fake on a loopback socket."""

import json
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from marketplace.fake_stripe import api, pages
from marketplace.fake_stripe.books import Books, Invalid

MAX_BODY_BYTES = 64 * 1024
IDLE_TIMEOUT_S = 600
_PAGE_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",
}


class Server(ThreadingHTTPServer):
    def __init__(self, books: Books, listener: socket.socket) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.port = listener.getsockname()[1]
        self.books = books
        self.address = books.address = f"http://127.0.0.1:{self.port}"
        self.fault_for: Callable[[api.Request], api.Fault | None] = lambda request: None


@contextmanager
def serving(books: Books, listener: socket.socket | None = None) -> Iterator[Server]:
    with Server(books, listener or socket.create_server(("127.0.0.1", 0))) as server:
        threading.Thread(target=server.serve_forever, args=[0.1], name="fake-stripe", daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # so that a reply is one packet
    timeout = IDLE_TIMEOUT_S

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        try:
            self._refuse_other_sites()
            params = self._params(query)
            if path.startswith(("/v1/", "/v2/")):
                self._answer_call(path, params)
            else:
                page = pages.answer(self.server.books, self.command, path, params)
                self._send(page.status, page.html, _PAGE_HEADERS | ({"Location": page.to} if page.to else {}))
        except Invalid as invalid:
            self._send(*api.refusal(invalid), {"Content-Type": "application/json", "Connection": "close"})

    do_POST = do_GET

    def _refuse_other_sites(self) -> None:
        """A page that the user has open elsewhere, such as a team's delivery, must not work the dashboard."""
        host = self.headers.get("Host")
        is_ours = host in (f"127.0.0.1:{self.server.port}", f"localhost:{self.server.port}")
        if not is_ours or self.headers.get("Origin") not in (None, f"http://{host}"):
            raise Invalid("The fake Stripe answers only its own pages and the store.", status=403)

    def _params(self, query: str) -> dict[str, Any]:
        try:
            if not 0 <= (length := int(self.headers.get("Content-Length", 0))) <= MAX_BODY_BYTES:
                raise ValueError(f"a body has at most {MAX_BODY_BYTES} bytes")
            body = self.rfile.read(length).decode()
            if self.headers.get("Content-Type") == "application/json":
                return dict(json.loads(body))
            return api.read_form(body or query)
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise Invalid(f"The request could not be read: {error}.") from error

    def _answer_call(self, path: str, params: dict[str, Any]) -> None:
        if not self.headers.get("Authorization", "").startswith("Bearer sk_test_"):
            raise Invalid("The fake Stripe takes only test keys.", status=401)
        request = api.Request(self.command, path, params, self.headers.get("Idempotency-Key", ""))
        if reply := api.answer(self.server.books, request, self.server.fault_for(request)):
            self._send(*reply, {"Content-Type": "application/json"})
        else:
            self.close_connection = True

    def _send(self, status: int, text: str, headers: dict[str, str]) -> None:
        body = text.encode()
        self.send_response_only(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
