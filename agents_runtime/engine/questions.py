"""The people's side of a run: who has a seat, what is asked of them, their answers, and the buyer's steers."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import MAX_ANSWER_CHARS, Answered, Asked, FormField, Said
from agents_runtime.core.journal import Entry
from agents_runtime.core.text import printable
from agents_runtime.effects.recorder import STEER_PREFIX
from agents_runtime.engine.order import Order, clean_text
from agents_runtime.language import forms
from agents_runtime.language.sections import suggest
from agents_runtime.steps.people import answer_key
from agents_runtime.steps.scope import BUYER
from agents_runtime.workspace.files import reference

MAX_ADDRESS_CHARS = 254
MAX_FILE_NAME_CHARS = 100
MAX_STEER_CHARS = 1_000
MAX_STEERS_CHARS = 4_000  # every later prompt holds them all

_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)+")
_NUMBERS = {
    "integer": (r"-?(0|[1-9]\d{0,17})", "a whole number"),
    "number": (r"-?(0|[1-9]\d{0,17})(\.\d+)?", "a number"),
}


class BadField(BadInput):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


def require_seats(order: Order) -> None:
    for role, person in order.terms.people.items():
        if role not in order.team.roles:
            raise BadInput(f"{role[:80]!r} is not one of the team's roles. {suggest(role, order.team.roles)}")
        if order.is_closed and not order.team.roles[role].person:
            raise BadInput(f"This team's prompts are closed, and whoever played {role} would read them. Leave it out.")
        if person != BUYER and not (len(person) <= MAX_ADDRESS_CHARS and _ADDRESS.fullmatch(person)):
            raise BadInput(f"{person[:80]!r} cannot play {role}. Give an e-mail address, or {BUYER!r} for yourself.")


def open_questions(entries: Sequence[Entry]) -> list[Asked]:
    answered = {entry.event.step for entry in entries if isinstance(entry.event, Answered)}
    return [entry.event for entry in entries if isinstance(entry.event, Asked) and entry.event.step not in answered]


def open_question(entries: Sequence[Entry]) -> Asked | None:
    return next(iter(open_questions(entries)), None)


def answer(question: Asked, text: str | None, *, comment: str = "") -> Entry:
    """The entry that lets the run go on. With no text, the team decides for itself."""
    if comment.strip() and question.kind != "approve":
        raise BadField("comment", "Only an approval takes a comment. Leave it out.")
    comment = clean_text(comment, "comment", MAX_ANSWER_CHARS, "") if comment.strip() else ""
    if text is None:
        return _entry(Answered(step=question.step, text=None, comment=comment))
    if question.kind == "upload":
        raise BadInput("This question takes a file. Send one, or let the team decide.")
    if question.kind == "form":
        return filled(question, _values_in(text, question.fields))
    if question.options and question.kind != "answer":
        return _entry(Answered(step=question.step, text=_one_of(question.options, text), comment=comment))
    cleaned = clean_text(text, "answer", question.max_size, "Write one, or let the team decide.")
    if question.kind == "edit" and len(text) <= question.max_size:
        cleaned = text.replace("\r\n", "\n")  # its indentation and last newline are part of it
    return _entry(Answered(step=question.step, text=cleaned))


def filled(question: Asked, values: Mapping[str, str]) -> Entry:
    if question.kind != "form":
        raise BadInput("This question is not a form, so it takes no values.")
    names = [field.name for field in question.fields]
    for name in values.keys() - names:
        raise BadInput(f"The form has no field {name[:80]!r}. {suggest(name, names)}")
    cleaned = {field.name: clean_value(field, values.get(field.name, "")) for field in question.fields}
    text = "\n".join(f"{field.label}: {cleaned[field.name]}" for field in question.fields if cleaned[field.name])
    return _entry(Answered(step=question.step, text=text, values=cleaned))


def uploaded(question: Asked, name: str, content: bytes) -> Entry:
    """The caller keeps the content in the run's Blobs before it appends this."""
    if question.kind != "upload":
        raise BadInput("This question takes no file.")
    if not content:
        raise BadInput("The file is empty. Choose another.")
    if len(content) > question.max_size:
        raise BadInput(f"The file is larger than {question.max_size:,} bytes. Choose a smaller one.")
    name = printable(name)[:MAX_FILE_NAME_CHARS] or "a file"
    return _entry(Answered(step=question.step, text=name, file=reference(content)))


def timed_out(question: Asked) -> Entry:
    return _entry(Answered(step=question.step, text=None, timed_out=True))


def steer(entries: Sequence[Entry], text: str) -> Entry:
    """The entry that puts the buyer's words into every later prompt. The run reads it when it is next advanced."""
    text = clean_text(text, "message", MAX_STEER_CHARS, "Say what the team should do differently.")
    said = [each.event.text for each in entries if each.key.startswith(STEER_PREFIX) and isinstance(each.event, Said)]
    if len("\n".join([*said, text])) > MAX_STEERS_CHARS:
        raise BadInput(f"A run takes at most {MAX_STEERS_CHARS:,} characters of steering. Shorten it, or fork the run.")
    return Entry(key=f"{STEER_PREFIX}{len(said) + 1}", event=Said(step="", role="The buyer", text=text))


def clean_value(field: FormField, text: str) -> str:
    try:
        if not text.strip() and not field.required:
            return ""
        if field.options:
            return _one_of(field.options, text)
        text = clean_text(text, "answer", field.max_chars, "Write one.")
        if field.kind in _NUMBERS and not re.fullmatch(_NUMBERS[field.kind][0], text, re.ASCII):
            raise BadInput(f"Give {_NUMBERS[field.kind][1]}.")
    except BadInput as error:
        raise BadField(field.name, f"{field.label}: {error}") from error
    return text


def _one_of(options: Sequence[str], text: str) -> str:
    alike = [option for option in options if option.casefold() == text.strip().casefold()]
    if text not in options and len(alike) != 1:
        raise BadInput(f"Choose one of: {', '.join(options)}.")
    return text if text in options else alike[0]


def _values_in(text: str, fields: Sequence[FormField]) -> dict[str, str]:
    """For the doors that take only text."""
    with suppress(ValueError, RecursionError):
        if isinstance(given := json.loads(text), dict) and (len(fields) > 1 or given.keys() == {fields[0].name}):
            return {name: _as_typed(value) for name, value in given.items()}
    if len(fields) > 1:
        raise BadInput(f"This question is a form. Give a JSON object of: {', '.join(each.name for each in fields)}.")
    return {fields[0].name: text}


def _as_typed(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(forms.option, value))
    return value if isinstance(value, str) else forms.option(value)


def _entry(answered: Answered) -> Entry:
    return Entry(key=answer_key(answered.step), event=answered)
