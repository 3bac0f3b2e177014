"""A run's events as plain lines on standard error."""

import sys
from contextlib import suppress

from agents_runtime.core import events
from agents_runtime.core.money import format_usd
from agents_runtime.core.text import clip, printable


def say(line: str) -> None:
    with suppress(OSError):  # a closed pipe is no reason to fail a run that is being paid for
        print(printable(line), file=sys.stderr, flush=True)


def show(event: events.Event) -> None:
    match event:
        case events.CallReserved():
            say(f"{event.role}: {event.title}")
        case events.CallSettled():
            tokens = f"{event.usage.prompt_tokens:,} tokens in, {event.usage.output_tokens:,} out"
            say(f"  {event.outcome}: {tokens}, {format_usd(event.charged_micros)} {event.detail}".rstrip())
        case events.FileWritten():
            say(f"  wrote {event.path}")
        case events.Reviewed():
            say(f"  {event.reviewer} {event.verdict} it: {' '.join(event.reasons)}")
        case events.Checked(passed=True):
            say("  check passed")
        case events.Checked():
            say("  check failed:\n    " + clip(event.output, 600).replace("\n", "\n    "))
        case events.Notice():
            say(f"  {event.text}")
