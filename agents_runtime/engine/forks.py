"""A fork: a linked run that goes back to one step, corrects it, and pays only for the calls that this changes."""

from collections.abc import Sequence

from agents_runtime.core import events
from agents_runtime.core.errors import BadInput
from agents_runtime.core.hiring import Work
from agents_runtime.core.journal import Entry
from agents_runtime.core.keys import is_within, position_of
from agents_runtime.effects.calls import PaidReply
from agents_runtime.engine import history
from agents_runtime.engine.order import clean_text
from agents_runtime.engine.terms import Terms

MAX_CORRECTION_CHARS = 2_000
MAX_CORRECTIONS_CHARS = 20_000


def forkable_steps(entries: Sequence[Entry]) -> list[events.StepStarted]:
    """The steps that asked a model or a team, themselves or in a step of theirs. No other could heed a correction."""
    asking = events.CallReserved, events.CallReused, events.Hired, events.HireReused
    calls = {entry.event.step for entry in entries if isinstance(entry.event, asking)}
    asked = calls | {key[:at] for key in calls for at, mark in enumerate(key) if mark in "/[@"}
    started = (entry.event for entry in entries if isinstance(entry.event, events.StepStarted))
    return [event for event in started if event.step in asked]


def replies_of(entries: Sequence[Entry], step: str) -> list[events.CallReused]:
    replies = (entry.event for entry in history.carry_over(entries) if isinstance(entry.event, events.CallReused))
    return [reply for reply in replies if is_within(reply.step, step)]


def clean_correction(correction: str) -> str:
    return clean_text(correction, "correction", MAX_CORRECTION_CHARS, "Say what should be different.")


def fork(entries: Sequence[Entry], terms: Terms, *, step: str, correction: str) -> tuple[Terms, list[Entry]]:
    """The new run's terms, and the entries that its journal has after the opening."""
    correction = clean_correction(correction)
    if step not in (event.step for event in forkable_steps(entries)):
        raise BadInput(f"This run has no step {step[:200]!r} that asked a model anything. Choose one that did.")
    position = position_of(step)
    corrections = {**terms.corrections, position: f"{terms.corrections.get(position, '')}\n{correction}".strip()}
    if sum(map(len, corrections.values())) > MAX_CORRECTIONS_CHARS:
        raise BadInput(f"A run carries at most {MAX_CORRECTIONS_CHARS:,} characters of corrections. Start a new one.")

    finished = list(history.carry_over(entries))
    at = next(index for index, entry in enumerate(finished) if entry.key == step)
    # What came later may not depend on the step. That shows when its prompt turns out to be the same.
    later = {
        entry.key: PaidReply.model_validate(entry.private)
        for entry in finished[at:]
        if isinstance(entry.event, events.CallReused) and "prompt" in entry.private
    }
    hires = {
        entry.key: Work.model_validate(entry.private["work"])
        for entry in finished[at:]
        if isinstance(entry.event, events.HireReused)
    }
    grants = terms.grants.model_copy(update={"unasked": ()})  # what it would do again has been done once
    changed = {"corrections": corrections, "paid_replies": terms.paid_replies | later, "grants": grants}
    return terms.model_copy(update={**changed, "paid_hires": terms.paid_hires | hires}), finished[:at]
