"""The children of `up` that have no command line of their own: `web FD`, `model PORT` and `stripe FD PORT`."""

import signal
import socket
import sys
from collections.abc import Callable
from dataclasses import replace

from agents_runtime.core.errors import Unavailable
from agents_runtime.local_model import server
from agents_runtime.local_model.status import LocalStatus

MAX_SOCKET_MESSAGE_BYTES = 4096  # watchers have nothing to say


def web(listener_fd: int) -> None:
    import uvicorn

    config = uvicorn.Config(
        "marketplace.config.asgi:application",
        lifespan="off",
        log_config=None,  # its lines then go through the store's own formatter
        access_log=False,
        timeout_graceful_shutdown=2,
        ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # it would keep a compressor for each watcher
    )
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=listener_fd)])


def model(port: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    preparing = LocalStatus("preparing", "Starting", port)
    preparing.publish()
    try:
        with server.serve(port=port, report=lambda detail: replace(preparing, detail=detail).publish()) as serving:
            LocalStatus("ready", "", port, serving.name).publish()
            serving.process.wait()
    except Unavailable as error:
        LocalStatus("failed", str(error), port).publish()
        signal.pause()  # a restart would only fail the same way; the pages say why


def stripe(listener_fd: int, store_port: int) -> None:
    from marketplace.stack import fake_stripe

    fake_stripe.serve(listener_fd, store_port)


if __name__ == "__main__":
    children: dict[str, Callable[..., None]] = {"web": web, "model": model, "stripe": stripe}
    children[sys.argv[1]](*map(int, sys.argv[2:]))
