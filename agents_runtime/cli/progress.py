"""A run's events as plain lines on standard error."""

import sys
from contextlib import suppress

from agents_runtime.core import events, narration
from agents_runtime.core.text import printable


def say(line: str) -> None:
    with suppress(OSError):  # a closed pipe is no reason to fail a run that is being paid for
        print(printable(line), file=sys.stderr, flush=True)


def show(event: events.Event) -> None:
    if line := narration.of(event):
        say(line)
