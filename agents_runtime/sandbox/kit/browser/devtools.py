"""Starts Chromium and speaks its DevTools protocol over a socket pair, so that no port gives control of it."""

import itertools
import json
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import Failed
from .processes import last_words, started

PROGRAM = Path("/opt/chromium/chromium")
START_TIMEOUT_S = 60
_FLAGS = (
    *("--headless", "--remote-debugging-pipe", "--no-first-run", "--no-startup-window", "--mute-audio"),
    # Its own sandbox needs new namespaces, which ours refuses. Ours confines it instead.
    *("--no-sandbox", "--no-zygote"),
    *("--disable-gpu", "--enable-unsafe-swiftshader", "--enable-features=NetworkServiceInProcess2"),
    *("--disable-background-networking", "--disable-component-update", "--disable-extensions", "--disable-sync"),
    *("--disable-crash-reporter", "--disable-breakpad", "--password-store=basic", "--no-proxy-server"),
    "--disable-features=Translate,OptimizationHints,MediaRouter,SpareRendererForSitePerProcess,BackForwardCache,"
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,"  # an address is opened as it was given
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",  # an unseen toolbar
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)
_ENVIRONMENT = {"LD_LIBRARY_PATH": "/opt/chromium/lib", "FONTCONFIG_FILE": "/opt/chromium/fonts.conf"}

Json = dict[str, Any]


class NoBrowser(Exception):
    """The fault is this machine's, not the page's."""


class Refused(Failed):
    """Chromium answered a call with an error, as it does while one page gives way to the next."""


class DevTools:
    def __init__(self, channel: socket.socket, sender: socket.socket) -> None:
        """Both are the same socket. Each has a timeout of its own, since any thread may send."""
        self.session: str | None = None
        self.listeners: list[Callable[[str, Json], None]] = []
        self._channel = channel
        self._received = bytearray()
        self._sender = sender
        self._sender.settimeout(START_TIMEOUT_S)
        self._sending = threading.Lock()
        self._ids = itertools.count(1)

    def send(self, method: str, **params: Any) -> int:
        # Requests are intercepted for the whole browser, so that its frames, workers and other tabs are included.
        session = {"sessionId": self.session} if self.session and not method.startswith("Fetch.") else {}
        with self._sending:
            message = {"id": (number := next(self._ids)), "method": method, "params": params, **session}
            self._sender.sendall(json.dumps(message).encode() + b"\0")
        return number

    def call(self, method: str, timeout_s: float, /, **params: Any) -> Json:
        """Raises TimeoutError, and ConnectionError if Chromium has gone."""
        sent, deadline = self.send(method, **params), time.monotonic() + timeout_s
        while (message := self._next(deadline)).get("id") != sent:
            pass
        if "error" in message:
            raise Refused(f"The browser refused: {message['error']['message']}.")
        return dict(message["result"])

    def listen(self, timeout_s: float, until: Callable[[], object] = lambda: False) -> bool:
        """Hands on events, and tells whether `until` came true in time."""
        deadline = time.monotonic() + timeout_s
        try:
            while not until():
                self._next(deadline)
        except TimeoutError:
            return False
        return True

    def _next(self, deadline: float) -> Json:
        while (left_s := deadline - time.monotonic()) > 0:
            if (end := self._received.find(0)) >= 0:
                message: Json = json.loads(self._received[:end].decode(errors="replace"))
                del self._received[: end + 1]
                for listener in self.listeners if "method" in message else ():
                    listener(message["method"], message.get("params", {}))
                return message
            self._channel.settimeout(left_s)
            if not (chunk := self._channel.recv(1 << 16)):
                raise ConnectionError
            self._received += chunk
        raise TimeoutError


@contextmanager
def blank_tab() -> Iterator[DevTools]:
    ours, theirs = socket.socketpair()
    with (
        ours,
        ours.dup() as sender,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        tempfile.TemporaryFile() as log,
    ):
        # Chromium reads descriptor 3 and writes 4.
        argv = ["/bin/sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "-", "/usr/bin/env"]
        argv += [*(f"{name}={value}" for name, value in _ENVIRONMENT.items()), f"HOME={home}", f"TMPDIR={home}"]
        with started([*argv, str(PROGRAM), *_FLAGS, f"--user-data-dir={home}"], log, stdin=theirs.fileno()):
            theirs.close()
            tab = DevTools(ours, sender)
            try:
                target = tab.call("Target.createTarget", START_TIMEOUT_S, url="about:blank")
                tab.session = tab.call("Target.attachToTarget", START_TIMEOUT_S, flatten=True, **target)["sessionId"]
                for domain in ("Page", "Runtime", "Log", "Network", "Debugger", "Inspector"):
                    tab.call(f"{domain}.enable", START_TIMEOUT_S)
            except (OSError, Refused) as error:
                raise NoBrowser(f"Chromium did not start in the sandbox.\n{last_words(log)}") from error
            yield tab
