"""What every kind of step shares: an id, a condition, gates, and its entries in the journal."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import FilesPlanned, StepFinished, StepStarted
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import printable
from agents_runtime.language.bounds import RenderError
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.language.sections import Section, suggest
from agents_runtime.steps.gates import Check, Gate, Review
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.rounds import pass_gates
from agents_runtime.steps.scope import Revision, Scope
from agents_runtime.workspace.files import MAX_FILES, BadFile, Workspace, clean_path, reference

MAX_TITLE_CHARS = 120

_KINDS: dict[str, type["Step"]] = {}


def _name(text: str) -> str:
    if not (text.isidentifier() and len(text) <= 40):
        raise ValueError("must be up to 40 letters, digits and underscores, starting with a letter.")
    return text


def _of_its_kind(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    kinds = [kind for kind in _KINDS if kind in given]
    kinds = [kind for kind in kinds if not any(kind in _KINDS[other].known_keys() for other in kinds if other != kind)]
    if len(kinds) == 1:
        return _KINDS[kinds[0]].model_validate(given)
    known = {key for kind in _KINDS.values() for key in kind.known_keys()}
    stray = next((key for key in given if key not in known), None)
    hint = f" {stray!r} is not a known key. {suggest(stray, known if kinds else _KINDS)}" if stray else ""
    raise ValueError(f"needs exactly one of these keys: {', '.join(_KINDS)}.{hint}")


Name = Annotated[str, AfterValidator(_name)]
Steps = Annotated[tuple[Annotated["Step", BeforeValidator(_of_its_kind)], ...], Field(min_length=1, max_length=100)]


class Step(Section):
    kind: ClassVar[str]  # the key that marks a step as being of this kind

    id: Name
    title: Template | None = None
    when: Expression | None = None
    plans: Expression | None = None
    check: Check | None = None
    review: Review | None = None
    repair: Steps | None = None

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        _KINDS[cls.kind] = cls

    # What a kind defines.

    async def perform(self, scope: Scope) -> Any:
        """Does the step's own work and returns its output."""
        raise NotImplementedError

    def inspect_own(self, lint: Lint) -> set[str]:
        """Reports faults in the kind's own keys. Returns the ids of nested steps that later steps can see."""
        raise NotImplementedError

    @property
    def speakers(self) -> Sequence[str]:
        return ()

    @property
    def nested(self) -> Sequence["Step"]:
        return ()

    @property
    def runs_code(self) -> bool:
        return False

    # What all kinds share.

    @property
    def gates(self) -> list[Gate]:
        return [gate for gate in (self.check, self.review) if gate]  # the free one first

    @property
    def label(self) -> str:
        """The title, where it is the same in every run."""
        is_fixed = self.title is not None and "{" not in self.title.source
        return self.title.source if self.title and is_fixed else self.id.replace("_", " ").capitalize()

    def walk(self) -> Iterator["Step"]:
        yield self
        for step in (*self.nested, *(self.repair or ())):
            yield from step.walk()

    def inspect(self, lint: Lint) -> set[str]:
        lint.at("id").declares(self.id)
        lint.at("title").uses(self.title)
        lint.at("when").uses(self.when)
        provided = {self.id, *self.inspect_own(lint)}
        lint.seeing(provided).at("plans").uses(self.plans)
        for gate in self.gates:
            gate.inspect(lint.seeing(provided).at(gate.name))
        if self.repair and not self.gates:
            lint.at("repair").fault("would never run. Add a check or a review to this step.")
        inspect_in_order(self.repair or (), lint.seeing({*provided, "feedback"}).at("repair"))
        return provided

    async def take(self, outer: Scope) -> Any:
        try:
            return await self._take(outer.enter(self.id))
        except RenderError as error:
            raise EndRun(StopReason.TEMPLATE_ERROR, f"A template of step {self.id!r} failed: {error}.") from error

    async def _take(self, scope: Scope) -> Any:
        world = scope.world
        world.count("steps")
        await asyncio.sleep(0)  # a replay waits for nothing, and must still let Stop and other runs in
        if self.when and not self.when.evaluate(scope.visible):
            scope.values.update({step.id: None for step in self.walk()})
            await world.recorder.record(f"{scope.key}:finished", StepFinished(step=scope.key, skipped=True))
            return None
        if not world.recorder.find(scope.key):
            world.halt.check()
        title = self.title.render(scope.visible) if self.title and not scope.is_closed else self.label
        scope = replace(scope, title=printable(" ".join(title.split()))[:MAX_TITLE_CHARS])
        await world.recorder.record(scope.key, StepStarted(step=scope.key, id=self.id, title=scope.title))

        before = scope.workspace.snapshot()
        scope.values[self.id] = await self.perform(scope)
        if self.gates:
            redo = partial(self._redo, scope, before)
            await pass_gates(scope, self.id, self.gates, before, redo, is_repaired=bool(self.repair))
        if self.plans:
            planned = FilesPlanned(step=scope.key, paths=_paths(self.plans.evaluate(scope.visible)))
            await world.recorder.record(f"{scope.key}:planned", planned)
        world.count("output_characters", len(json.dumps(scope.values[self.id], ensure_ascii=False)))
        await world.recorder.record(f"{scope.key}:finished", _finished(scope, before))
        return scope.values[self.id]

    async def _redo(self, scope: Scope, before: Workspace, number: int, revision: Revision) -> Any:
        if not self.repair:
            scope.workspace.restore(before)  # or a file that only the rejected version had would be delivered
            return await self.perform(scope.round(number, revision))
        repairing = replace(scope.round(number, None), values={**scope.values, "feedback": revision.feedback})
        await run_in_order(self.repair, repairing)
        return scope.values[self.id]


def inspect_in_order(steps: Sequence[Step], lint: Lint) -> set[str]:
    provided: set[str] = set()
    for index, step in enumerate(steps):
        provided |= step.inspect(lint.seeing(provided).at(index))
    return provided


async def run_in_order(steps: Sequence[Step], scope: Scope) -> Any:
    """Returns the output of the last step."""
    output = None
    for step in steps:
        output = await step.take(scope)
    return output


def _paths(planned: Any) -> list[str]:
    """Leaves out a name that no file could have, since whoever is to write it will be asked for another."""
    if not (isinstance(planned, list) and len(planned) <= MAX_FILES and all(isinstance(name, str) for name in planned)):
        raise RenderError(f"`plans` is not a list of at most {MAX_FILES} file names")
    paths = []
    for name in planned:
        with suppress(BadFile):
            paths.append(clean_path(name))
    return paths


def _finished(scope: Scope, before: Workspace) -> StepFinished:
    changes = scope.workspace.changes_since(before)
    changed = {path: None if content is None else reference(content) for path, content in changes.items()}
    return StepFinished(step=scope.key, changed=changed)
