"""The buyer's side of a `question` step."""

from collections.abc import Sequence

from agents_runtime.core.events import Answered, Asked
from agents_runtime.core.journal import Entry
from agents_runtime.engine.order import clean_text
from agents_runtime.steps.people import answer_key

MAX_ANSWER_CHARS = 4_000


def open_question(entries: Sequence[Entry]) -> Asked | None:
    answered = {entry.event.step for entry in entries if isinstance(entry.event, Answered)}
    asked = (entry.event for entry in entries if isinstance(entry.event, Asked))
    return next((question for question in asked if question.step not in answered), None)


def answer(question: Asked, text: str | None) -> Entry:
    """The entry that lets the run go on. With no text, the team decides for itself."""
    if text is not None:
        text = clean_text(text, "answer", MAX_ANSWER_CHARS, "Write one, or let the team decide.")
    return Entry(key=answer_key(question.step), event=Answered(step=question.step, text=text))
