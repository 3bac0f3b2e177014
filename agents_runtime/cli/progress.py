"""A run's events as plain lines on standard error."""

import json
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
        case events.ToolCalled():
            arguments = json.dumps(event.arguments, ensure_ascii=False)
            say(f"{event.role or 'The team'} uses {event.tool}: {_brief(arguments)}")
        case events.ToolReturned():
            say(f"  {event.tool} {'returned' if event.ok else 'failed'}: {_brief(event.output)}")
        case events.Said():
            say(f"{event.role}: {_brief(event.text)}")
        case events.CallSettled():
            tokens = f"{event.usage.prompt_tokens:,} tokens in, {event.usage.output_tokens:,} out"
            say(f"  {event.outcome}: {tokens}, {format_usd(event.charged_micros)} {event.detail}".rstrip())
        case events.FileWritten():
            say(f"  wrote {event.path}")
        case events.Reviewed():
            say(f"  {event.reviewer} {event.verdict} it: {' '.join(event.reasons)}")
        case events.CallReused():
            say(f"{event.role}: {event.title} (already paid for)")
        case events.FilesPlanned() if event.paths:
            say(f"  planned {', '.join(event.paths)}")
        case events.Checked():
            is_platforms = event.step in (events.VERDICT_STEP, events.ACCEPTANCE_STEP)
            name = f"Verdict: {event.title}:" if is_platforms else f"  {event.title}: check"
            say(f"{name} passed" if event.passed else f"{name} failed:\n    {_brief(event.output)}")
        case events.Asked():
            say(f"{event.role} asks: {event.text}")
        case events.Hired():
            say(f"Hires {event.title}, for up to {format_usd(event.reserved_micros)}")
        case events.HireEnded() if event.stop_reason:
            say(f"  the hire ended ({event.stop_reason}): {format_usd(event.charged_micros)}")
        case events.HireReused():
            say(f"Hires {event.title} (already paid for)")
        case events.Notice() | events.Milestone():
            say(f"  {event.text}")


def _brief(text: str) -> str:
    return clip(text, 600).replace("\n", "\n    ")
