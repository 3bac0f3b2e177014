"""One tab, worked by real mouse and key events."""

import base64
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from . import Failed, Stuck, keys
from .actions import Action
from .devtools import START_TIMEOUT_S, DevTools, Json, Refused
from .observer import Observer

WIDTH, HEIGHT = 1024, 768
AFTER_LOAD_S = 0.3  # for the errors of a page's first timers
AFTER_ACTION_S = 0.05
_SCRIPT = Path(__file__).with_name("page.js").read_text(encoding="utf-8")


class Page:
    appear_s = 2  # for a target or an expected text to appear, and for a page's own requests to be answered

    def __init__(self, tab: DevTools, origin: str, patience_s: float) -> None:
        self._tab = tab
        self._origin = origin
        self._patience_s = patience_s
        self._frame = tab.call("Page.getFrameTree", START_TIMEOUT_S)["frameTree"]["frame"]["id"]
        self.seen = Observer(tab, origin, self._frame)
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        tab.call("Emulation.setDeviceMetricsOverride", START_TIMEOUT_S, **size)
        tab.call("Emulation.setFocusEmulationEnabled", START_TIMEOUT_S, enabled=True)

    def perform(self, action: Action) -> str:
        """Returns the text, if the action is to read."""
        if action.do == "read":
            return str(self._insist("read", action.target)["text"])
        if action.do == "expect":
            self._insist("expect", action.target, action.text, self.seen.dialogs)
            return ""
        self.seen.dialogs.clear()
        if action.do == "open":
            self._open(action.target)
        elif action.do == "reload":
            self.seen.loading = True
            self._call("Page.reload")
        elif action.do == "click":
            self._click(action.target)
        elif action.do == "type":
            self._type(action.target, action.text)
        elif key := keys.named(action.text):
            if action.target:
                self._insist("focus", action.target)
            self._press(key)
        self._settle(AFTER_LOAD_S if action.do in ("open", "reload") else AFTER_ACTION_S)
        return ""

    def describe(self, *, with_addresses: bool = False) -> Json:
        return self._insist("describe", with_addresses)

    def screenshot(self) -> bytes:
        self._call("Page.bringToFront")
        return base64.b64decode(self._call("Page.captureScreenshot", format="png")["data"])

    def _url(self, address: str) -> str:
        url = ""
        with suppress(ValueError):
            url = urljoin(f"{self._origin}/", address)
        if not url.startswith(f"{self._origin}/"):
            raise Failed("Only this project's pages can be opened. Give a path, such as /.")
        return url

    def _open(self, address: str) -> None:
        opened = self._call("Page.navigate", url=self._url(address))
        if (error := opened.get("errorText")) and not opened.get("isDownload"):
            raise Failed(f"The page did not load ({error}).")

    def _click(self, target: str) -> None:
        if point := self._insist("aim", target):
            self._call("Input.dispatchMouseEvent", type="mouseMoved", **point)
            for kind in ("mousePressed", "mouseReleased"):
                self._call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def _type(self, target: str, text: str) -> None:
        if target and not self._insist("fill", target, text)["byKeys"]:
            return
        for key in map(keys.typing, text) if text else filter(None, [keys.named("Delete")]):
            self._press(key)

    def _press(self, key: keys.Key) -> None:
        event = {"key": key.key, "code": key.code, "windowsVirtualKeyCode": key.number, "modifiers": key.modifiers}
        self._call("Input.dispatchKeyEvent", type="keyDown" if key.text else "rawKeyDown", text=key.text, **event)
        self._call("Input.dispatchKeyEvent", type="keyUp", **event)

    def _settle(self, quiet_s: float) -> None:
        self._catch_up(AFTER_ACTION_S)
        self._tab.listen(self.appear_s, until=lambda: not self.seen.requests)
        self.seen.requests.clear()  # a long poll must not delay every later action
        self._catch_up(quiet_s)

    def _catch_up(self, quiet_s: float) -> None:
        self._tab.listen(quiet_s)
        self._tab.send("Page.bringToFront")  # behind a tab that it has opened, a page is not drawn
        with suppress(Refused):  # the answer comes after all that the page has done so far
            self._call("Runtime.evaluate", expression="0")
        self._await_load()

    def _await_load(self) -> None:
        if not self._tab.listen(self._patience_s, until=lambda: not self.seen.loading):
            raise self._stuck()

    def _insist(self, function: str, *arguments: Any) -> Json:
        """Calls a function of page.js until it has no objection, or has had time enough."""
        deadline = time.monotonic() + self.appear_s
        while True:
            last_try = time.monotonic() > deadline
            try:
                answer = self._evaluate(f"{{{_SCRIPT}; ({function})(...{json.dumps(arguments)})}}")
            except Refused as refusal:
                answer = {"objection": str(refusal)}
            if "objection" not in answer:
                return answer
            if last_try:
                raise Failed(answer["objection"])
            self._tab.listen(0.1)

    def _evaluate(self, expression: str) -> Json:
        # In a world of its own, which shares the document but none of the page's variables and prototypes.
        world = self._call("Page.createIsolatedWorld", frameId=self._frame, worldName="browse")["executionContextId"]
        reply = self._call("Runtime.evaluate", expression=expression, contextId=world, returnByValue=True)
        if "exceptionDetails" in reply:
            raise Refused(f"The page could not be read: {reply['result'].get('description')}")
        return dict(reply["result"]["value"])

    def _call(self, method: str, **params: Any) -> Json:
        try:
            return self._tab.call(method, self._patience_s, **params)
        except TimeoutError:
            raise self._stuck() from None

    def _stuck(self) -> Stuck:
        self.seen.paused_at = ""
        self._tab.send("Debugger.pause")
        self._tab.listen(self.appear_s, until=lambda: self.seen.paused_at)
        cause = "A script loops for ever, or the server never finishes its answer."
        if self.seen.paused_at:
            cause = f"A script seems to loop for ever{self.seen.paused_at}."
        return Stuck(f"The page did not respond within {self._patience_s:g} s. {cause}")
