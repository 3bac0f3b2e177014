"""The command line of `browse`, and its report."""

import argparse
import io
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from . import Failed, Stuck, actions, devtools, shorten, site
from .actions import Action
from .page import Page
from .processes import last_words

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
SCREENSHOT = Path("/workspace/.agentstore/screenshot.png")
MAX_TEXT_CHARS = 800
MAX_READ_CHARS = 100_000
MAX_CONTROLS = 25


def main() -> int:
    parser = argparse.ArgumentParser(prog="browse", description=f"Uses a page. Standard input: {actions.FORM}")
    parser.add_argument("--serve", metavar="CMD", help="start this server with $PORT, in place of opening index.html")
    parser.add_argument("--patience", metavar="S", type=_seconds, default=10, help="for the server or the page (10)")
    arguments = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        wanted = actions.parse(sys.stdin.buffer.read(actions.MAX_INPUT_BYTES + 1))
        if not devtools.PROGRAM.exists():
            raise devtools.NoBrowser(
                "There is no Chromium here: this machine has none, or the command lacks `browser: true` (--browser)."
            )
        return 0 if _visit(wanted, arguments.serve, arguments.patience) else EXIT_FAILED
    except (actions.BadActions, devtools.NoBrowser) as error:
        print(error)
        return EXIT_BAD_INPUT if isinstance(error, actions.BadActions) else os.EX_UNAVAILABLE


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= 600:
            return float(text)
    raise argparse.ArgumentTypeError("give a number of seconds, more than 0 and at most 600")


def _visit(wanted: list[Action], server: str | None, patience_s: float) -> bool:
    with tempfile.TemporaryFile() as log:
        try:
            served = site.of_server(server, log, patience_s) if server else site.of_files()
            with served as origin, devtools.blank_tab() as tab:
                passed = _use(Page(tab, origin, patience_s), [Action("open", "/"), *wanted])
        except Failed as failure:
            passed = False
            print(failure)
        except ConnectionError:
            passed = False
            print("The browser crashed, probably because the page used too much memory.")
        if not passed and (said := last_words(log)):
            print(f"The server's last output:\n{said}")
    return passed


def _use(page: Page, steps: list[Action]) -> bool:
    failure = perform(page, steps)
    view: list[str] = []
    if not isinstance(failure, Stuck):
        try:
            view = _view(page)
            _keep(page.screenshot())
        except Failed as late:
            failure = late
            print(late)
    for line in (*(f"Error: {error}" for error in page.seen.errors), *view):
        print(line)
    return not (failure or page.seen.errors)


def perform(page: Page, steps: list[Action]) -> Failed | None:
    """Stops at the first failure, since later actions would only fail because of it."""
    for done, action in enumerate(steps, 1):
        try:
            text = page.perform(action)
        except Failed as failure:
            print(f"FAILED {action}: {shorten(str(failure), 300)}")
            if left := len(steps) - done:
                print(f"Actions not tried: {left}.")
            return failure
        print(f"ok {action}")
        if action.do == "read":
            print(shorten(text, MAX_READ_CHARS) or "(no text)")
        for message in page.seen.dialogs if action.do not in ("expect", "read") else ():
            print(f'A dialog said "{message}", and was closed with OK.')
    return None


def _view(page: Page) -> list[str]:
    view = page.describe()
    controls, more = view["controls"][:MAX_CONTROLS], len(view["controls"]) - MAX_CONTROLS
    return [
        *([f"Title: {shorten(view['title'], 100)}"] if view["title"] else []),
        f"Text: {shorten(view['text'], MAX_TEXT_CHARS) or '(none)'}",
        f"Controls: {', '.join(controls) or '(none)'}{f', and {more} more' if more > 0 else ''}",
    ]


def _keep(screenshot: bytes) -> None:
    with suppress(OSError):  # a full disk costs the picture, not the check
        SCREENSHOT.parent.mkdir(exist_ok=True)
        SCREENSHOT.write_bytes(screenshot)
