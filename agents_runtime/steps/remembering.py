"""A team's `memory` key, and the journalled reads and writes that steps and reflection share."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated, Any

from agents_runtime.core.errors import EndRun, Unavailable
from agents_runtime.core.journal import Entry
from agents_runtime.core.memory import Note, Query
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import printable
from agents_runtime.language.bounds import RenderError
from agents_runtime.language.counts import Count, between
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope

MAX_LABEL_CHARS = 120
EXCERPT_CHARS = 160
_WRITTEN = "memory-written"


class Remembering(Section):
    reflects: str | None = None
    lessons: Annotated[Count, between(1, 5)] = Count(2)  # from each topic
    topics: Annotated[Count, between(1, 20)] = Count(4)  # each costs one call


def inspect_memory(memory: Remembering | None, steps: Iterable[Step], lint: Lint) -> None:
    if memory is None:
        if user := next((step for step in steps if step.kind in ("recall", "remember")), None):
            lint.fault(
                f"is missing, and step {user.id!r} needs it. Add `memory: {{reflects: ROLE}}` or `memory: {{}}`."
            )
        return
    if memory.reflects is not None:
        lint.at("reflects").role(memory.reflects)
    lint.at("lessons").uses(memory.lessons.expression)
    lint.at("topics").uses(memory.topics.expression)


async def keep(scope: Scope, label: str, note: Note) -> None:
    async def write() -> dict[str, Any]:
        memory = scope.world.belongings.memory
        try:
            return {"note": asdict(note), "fate": await memory.keep(note) if memory else None}
        except Unavailable as error:
            raise EndRun(StopReason.PLATFORM_FAULT, str(error)) from error

    if fate := (await scope.once(f"{label}:{_WRITTEN}", write))["fate"]:
        what = f"{'an' if note.kind == 'episode' else 'a'} {note.kind}"
        text = f"Remembered {what}{_shown([note])}"
        await scope.mark(f"{label}:kept", "memory_kept", text, kind=note.kind, fate=fate)


async def recall(scope: Scope, query: Query) -> list[Note]:
    async def read() -> list[dict[str, Any]]:
        memory = scope.world.belongings.memory
        try:
            return [asdict(note) for note in await memory.recall(query)] if memory else []
        except Unavailable as error:
            raise EndRun(StopReason.PLATFORM_FAULT, str(error)) from error

    if notes := [Note(**each) for each in await scope.once("read", read)]:
        text = f"Recalled {len(notes)} {'memory' if len(notes) == 1 else 'memories'}{_shown(notes)}"
        await scope.mark("recalled", "memory_recalled", text, count=len(notes), kinds=[note.kind for note in notes])
    return notes


def kept_in(entries: Iterable[Entry]) -> list[Note]:
    written = (entry for entry in entries if entry.key.endswith(f":{_WRITTEN}"))
    return [Note(**json.loads(entry.private["value"])["note"]) for entry in written]


def topic_from(template: Template | None, scope: Scope) -> str:
    topic = label_from(template, scope)
    if template and not topic:  # or what was meant for a few would be recalled by all
        raise RenderError("`topic` is empty")
    return topic


def label_from(template: Template | None, scope: Scope) -> str:
    """One line. Two that are too long stay distinct."""
    label = printable(" ".join(template.render(scope.visible).split())) if template else ""
    if len(label) <= MAX_LABEL_CHARS:
        return label
    return f"{label[: MAX_LABEL_CHARS - 17]}…{hashlib.sha256(label.encode()).hexdigest()[:16]}"


def _shown(notes: list[Note]) -> str:
    """Anyone who watches sees a milestone, so it quotes nothing from a topic."""
    if notes[0].topic:
        return " under a topic."
    lines = (" ".join((note.name or note.text).split()) for note in notes[:3])
    return ": " + " | ".join(line if len(line) <= EXCERPT_CHARS else f"{line[:EXCERPT_CHARS]}…" for line in lines)
