"""Puts the workspace on a port of the sandbox's own loopback: its files, or the delivery's server."""

import os
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import IO, Any

from . import Failed
from .processes import started

HOST = "127.0.0.1"


class _Files(SimpleHTTPRequestHandler):
    def guess_type(self, path: Any) -> str:
        kind = super().guess_type(path)
        return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _FileServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser hangs up on what it no longer needs."""


@contextmanager
def of_files() -> Iterator[str]:
    if not Path("index.html").is_file():
        raise Failed("There is no index.html to open.")
    with _FileServer((HOST, 0), _Files) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_address[1]}"
        finally:
            server.shutdown()


@contextmanager
def of_server(command: str, log: IO[bytes], patience_s: float) -> Iterator[str]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with started(["/bin/sh", "-c", command], log, env={**os.environ, "PORT": str(port)}) as server:
        deadline = time.monotonic() + patience_s
        while not _listening(port):
            if (status := server.poll()) is not None:
                raise Failed(f"The server ended, with exit status {status}, before it listened on $PORT.")
            if time.monotonic() > deadline:
                raise Failed(
                    f"The server did not listen within {patience_s:g} s. "
                    f"It must listen on {HOST}, on the port in the environment variable PORT."
                )
            time.sleep(0.03)
        yield f"http://{HOST}:{port}"


def _listening(port: int) -> bool:
    with socket.socket() as client:
        client.settimeout(1)
        return client.connect_ex((HOST, port)) == 0
