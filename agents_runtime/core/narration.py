"""An event in a line of words, for a terminal or for another agent."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from agents_runtime.core import events
from agents_runtime.core.journal import Entry
from agents_runtime.core.money import format_usd
from agents_runtime.core.text import clip, printable


def of_stored(event: Mapping[str, Any]) -> str:
    """For an event as a store sends it. A newer store's may be of a kind that is not known here."""
    try:
        return of(Entry.model_validate({"key": "", "event": event}).event)
    except ValidationError:
        return ""


def of(event: events.Event) -> str:
    """Empty for one that is not worth a line. What belongs to the line before is indented."""
    return printable(_words(event))


def _words(event: events.Event) -> str:
    match event:
        case events.CallReserved():
            return f"{event.role}: {event.title}"
        case events.ToolCalled():
            arguments = json.dumps(event.arguments, ensure_ascii=False)
            return f"{event.role or 'The team'} uses {event.tool}: {_brief(arguments)}"
        case events.ToolReturned():
            return f"  {event.tool} {'returned' if event.ok else 'failed'}: {_brief(event.output)}"
        case events.Said():
            return f"{event.role}: {_brief(event.text)}"
        case events.CallSettled():
            tokens = f"{event.usage.prompt_tokens:,} tokens in, {event.usage.output_tokens:,} out"
            return f"  {event.outcome}: {tokens}, {format_usd(event.charged_micros)} {event.detail}".rstrip()
        case events.FileWritten():
            return f"  wrote {event.path}"
        case events.Reviewed():
            return f"  {event.reviewer} {event.verdict} it: {' '.join(event.reasons)}"
        case events.CallReused():
            return f"{event.role}: {event.title} (already paid for)"
        case events.FilesPlanned() if event.paths:
            return f"  planned {', '.join(event.paths)}"
        case events.Checked():
            is_platforms = event.step in (events.VERDICT_STEP, events.ACCEPTANCE_STEP)
            name = f"Verdict: {event.title}:" if is_platforms else f"  {event.title}: check"
            return f"{name} passed" if event.passed else f"{name} failed:\n    {_brief(event.output)}"
        case events.Asked():
            return f"{event.role} asks: {event.text}"
        case events.Hired():
            return f"Hires {event.title}, for up to {format_usd(event.reserved_micros)}"
        case events.HireEnded() if event.stop_reason:
            return f"  the hire ended ({event.stop_reason}): {format_usd(event.charged_micros)}"
        case events.HireReused():
            return f"Hires {event.title} (already paid for)"
        case events.Notice() | events.Milestone():
            return f"  {event.text}"
    return ""


def _brief(text: str) -> str:
    return clip(text, 600).replace("\n", "\n    ")
