"""Starts Chromium and speaks its DevTools protocol over a socket pair, so that no port gives control of it."""

import json
import socket
import tempfile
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
    def __init__(self, channel: socket.socket) -> None:
        self.session: str | None = None
        self.on_event: Callable[[str, Json], None] = lambda method, details: None
        self._channel = channel
        self._received = bytearray()
        self._last_id = 0

    def send(self, method: str, **params: Any) -> int:
        self._last_id += 1
        session = {"sessionId": self.session} if self.session else {}
        message = {"id": self._last_id, "method": method, "params": params, **session}
        self._channel.settimeout(START_TIMEOUT_S)
        self._channel.sendall(json.dumps(message).encode() + b"\0")
        return self._last_id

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
                if "method" in message:
                    self.on_event(message["method"], message.get("params", {}))
                return message
            self._channel.settimeout(left_s)
            if not (chunk := self._channel.recv(1 << 16)):
                raise ConnectionError
            self._received += chunk
        raise TimeoutError


@contextmanager
def blank_tab() -> Iterator[DevTools]:
    ours, theirs = socket.socketpair()
    with ours, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, tempfile.TemporaryFile() as log:
        # Chromium reads descriptor 3 and writes 4.
        argv = ["/bin/sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "-", "/usr/bin/env"]
        argv += [*(f"{name}={value}" for name, value in _ENVIRONMENT.items()), f"HOME={home}", f"TMPDIR={home}"]
        with started([*argv, str(PROGRAM), *_FLAGS, f"--user-data-dir={home}"], log, stdin=theirs.fileno()):
            theirs.close()
            tab = DevTools(ours)
            try:
                target = tab.call("Target.createTarget", START_TIMEOUT_S, url="about:blank")
                tab.session = tab.call("Target.attachToTarget", START_TIMEOUT_S, flatten=True, **target)["sessionId"]
                for domain in ("Page", "Runtime", "Log", "Network", "Debugger", "Inspector"):
                    tab.call(f"{domain}.enable", START_TIMEOUT_S)
            except (OSError, Refused) as error:
                raise NoBrowser(f"Chromium did not start in the sandbox.\n{last_words(log)}") from error
            yield tab
