"""Answers the browser's requests through kit.web. What cannot be intercepted, such as a websocket, meets no network."""

import base64
import queue
import threading
from contextlib import suppress

from .. import web
from . import shorten
from .devtools import START_TIMEOUT_S, DevTools, Json, Refused

THREADS = 6
# The worker frames and decompresses each message itself.
_FRAMING = {"accept-encoding", "connection", "content-encoding", "content-length", "host", "transfer-encoding"}


class Traffic:
    def __init__(self, tab: DevTools) -> None:
        self.refusals: list[tuple[str, str]] = []  # each address, and why
        self._tab = tab
        self._paused: queue.SimpleQueue[Json] = queue.SimpleQueue()
        for _ in range(THREADS):
            threading.Thread(target=self._serve, daemon=True).start()
        tab.listeners.append(self._on_event)
        tab.call("Fetch.enable", START_TIMEOUT_S)
        with suppress(Refused):  # with no network interface, pages would be told that they are offline
            unlimited = {"downloadThroughput": -1, "uploadThroughput": -1}
            tab.call("Network.overrideNetworkState", START_TIMEOUT_S, offline=False, latency=1, **unlimited)

    def _on_event(self, method: str, event: Json) -> None:
        if method == "Fetch.requestPaused":
            self._paused.put(event)

    def _serve(self) -> None:
        with suppress(OSError):  # the browser has gone
            while True:
                self._answer(self._paused.get())

    def _answer(self, event: Json) -> None:
        request, which = event["request"], event["requestId"]
        if event["resourceType"] == "Other" and request["url"].endswith("/favicon.ico"):
            self._tab.send("Fetch.failRequest", requestId=which, errorReason="Aborted")
            return
        try:
            headers = {name: value for name, value in request["headers"].items() if name.lower() not in _FRAMING}
            # The browser follows a redirect itself, so that the page has the right origin and cookies.
            response = web.request(request["url"], request["method"], headers, _body(request), follows_redirects=False)
        except (OSError, ValueError) as error:
            self.refusals.append((shorten(request["url"], 150), shorten(str(error), 300)))
            self._tab.send("Fetch.failRequest", requestId=which, errorReason="ConnectionFailed")
            return
        self._tab.send(
            "Fetch.fulfillRequest",
            requestId=which,
            responseCode=response.status,
            responsePhrase="-",  # Chromium refuses a status that it has no phrase for
            binaryResponseHeaders=base64.b64encode(_header_lines(response.headers)).decode(),
            body=base64.b64encode(response.body).decode(),
        )


def _body(request: Json) -> bytes:
    parts = request.get("postDataEntries", [])
    if request.get("hasPostData") and not (parts and all("bytes" in part for part in parts)):
        raise web.Unreachable("A body that is a file or a stream cannot be sent.")
    return b"".join(base64.b64decode(part["bytes"]) for part in parts)


def _header_lines(headers: dict[str, str]) -> bytes:
    lines = [
        f"{name}: {value}"
        for name, joined in headers.items()
        if name not in _FRAMING
        for value in joined.split("\n")  # each cookie is a line
    ]
    return "\0".join(lines).encode(errors="replace")
