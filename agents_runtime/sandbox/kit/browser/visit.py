"""`visit URL`: as `browse`, but for a page of the web. Its script errors are not the visitor's concern."""

import os
import sys
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from . import Failed, Stuck, actions, devtools, shorten
from .actions import Action
from .main import EXIT_BAD_INPUT, EXIT_FAILED, perform
from .page import Page
from .traffic import Traffic

PATIENCE_S = 40
MAX_TEXT_CHARS = 1_500
MAX_CONTROLS_CHARS = 1_500
MAX_REFUSALS = 3


class _WebPage(Page):
    appear_s = 5

    def _url(self, address: str) -> str:
        with suppress(ValueError):
            url = urljoin(self.seen.address, address)
            if urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname:
                return url
        raise Failed("Give an address that starts with https:// or http://.")

    def _await_load(self) -> None:
        """A slow picture is no reason to give up on a page."""
        self._tab.listen(self._patience_s, until=lambda: not self.seen.loading)


def main() -> int:
    try:
        steps = [Action("open", sys.argv[1]), *actions.parse(sys.stdin.buffer.read(actions.MAX_INPUT_BYTES + 1))]
        if not devtools.PROGRAM.exists():
            raise devtools.NoBrowser("This machine has no Chromium.")
        with devtools.blank_tab() as tab:
            return 0 if _visit(_WebPage(tab, "", PATIENCE_S), Traffic(tab), steps) else EXIT_FAILED
    except (actions.BadActions, devtools.NoBrowser) as error:
        print(error)
        return EXIT_BAD_INPUT if isinstance(error, actions.BadActions) else os.EX_UNAVAILABLE
    except (Failed, ConnectionError) as error:
        print(error if isinstance(error, Failed) else "The browser crashed, probably for lack of memory.")
        return EXIT_FAILED


def _visit(page: Page, traffic: Traffic, steps: list[Action]) -> bool:
    failure = perform(page, steps)
    # The latest come first, since a page that failed to open is among them.
    for reason, url in list({reason: url for url, reason in reversed(traffic.refusals)}.items())[:MAX_REFUSALS]:
        print(f"Not loaded: {url} ({reason})")
    if isinstance(failure, Stuck) or not page.seen.status:
        if not failure:
            print("There is no page to show: it did not load, or it is a file to download.")
        return False
    _show(page, has_been_read=steps[-1].do == "read" and not failure)
    return not failure and page.seen.status < 400


def _show(page: Page, *, has_been_read: bool) -> None:
    view = page.describe(with_addresses=True)
    print(f"Address: {shorten(page.seen.address, 300)} (status {page.seen.status})")
    print(f"Title: {shorten(view['title'], 100) or '(none)'}")
    if not has_been_read:
        more = ' [The action "read" gives all of it.]' if len(view["text"]) > MAX_TEXT_CHARS else ""
        print(f"Text: {shorten(view['text'], MAX_TEXT_CHARS) or '(none)'}{more}")
    print(f"Controls: {shorten(', '.join(view['controls']), MAX_CONTROLS_CHARS) or '(none)'}")
