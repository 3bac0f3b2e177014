"""Sends a step's work back until its gates pass it or their rounds run out."""

import itertools
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agents_runtime.core.errors import EndRun
from agents_runtime.core.text import clip
from agents_runtime.language.likeness import are_alike
from agents_runtime.steps.gates import Gate, Review, Work
from agents_runtime.steps.scope import Revision, Scope
from agents_runtime.workspace.files import Workspace

Redo = Callable[[int, Revision], Awaitable[Any]]


@dataclass(frozen=True)
class _Version:
    """The work as it stood when a gate objected to it."""

    values: dict[str, Any]
    files: Workspace
    gates_passed: int
    objection: str
    score: int


async def pass_gates(
    scope: Scope, step_id: str, gates: Sequence[Gate], before: Workspace, redo: Redo, *, is_repaired: bool
) -> None:
    """The step's first output is in `scope.values`. On return the version to go on with is there."""
    rejected: list[_Version] = []
    returns: Counter[str] = Counter()
    revision = Revision("", afresh=False)
    for number in itertools.count(1):
        work = Work(scope.values[step_id], scope.workspace.changes_since(before))
        gates_passed, objection = await _judge(scope, gates, work, number)
        if objection is None:
            return
        stalled = revision.changed_nothing or any(are_alike(version.objection, objection) for version in rejected)
        rejected.append(_Version(dict(scope.values), scope.workspace.snapshot(), gates_passed, objection, work.score))
        gate = gates[gates_passed]
        if returns[gate.name] == gate.rounds:
            gates, rejected = await _give_up(scope, gates, rejected), []
            continue
        returns[gate.name] += 1
        if is_repaired and gate.keep == "best" and (best := _best(gates, rejected)).gates_passed == gates_passed:
            scope.workspace.restore(best.files)  # a repair builds on the best version, not on one that did harm
            objection = best.objection
        revision = Revision(objection, afresh=stalled)
        try:
            scope.values[step_id] = await redo(number + 1, revision)
        except EndRun:
            _restore_best(scope, gates, rejected)
            raise


async def _give_up(scope: Scope, gates: Sequence[Gate], rejected: list[_Version]) -> Sequence[Gate]:
    """Ends the run or waives a gate. Returns the gates after that one, which the work has still to meet."""
    best = _restore_best(scope, gates, rejected)
    gate = gates[best.gates_passed]
    summary = f"{scope.title!r} did not pass its {gate.name} in {len(rejected)} round{'s' * (len(rejected) > 1)}."
    if gate.otherwise == "fail":
        raise EndRun(gate.failure, f"{summary} {clip(best.objection, 600)}")
    told = f"{summary} The team goes on with version {rejected.index(best) + 1}."
    await scope.notify(f"{gate.name}:waived", told, is_open=True)
    return [
        later for later in gates[best.gates_passed + 1 :] if not (isinstance(later, Review) and later.only_if_checked)
    ]


async def _judge(scope: Scope, gates: Sequence[Gate], work: Work, number: int) -> tuple[int, str | None]:
    for gates_passed, gate in enumerate(gates):
        if (objection := await gate.judge(scope, work, number)) is not None:
            return gates_passed, objection
    return len(gates), None


def _best(gates: Sequence[Gate], rejected: list[_Version]) -> _Version:
    """A version that passed the most gates, so a revision never trades working code for broken."""
    furthest = max(version.gates_passed for version in rejected)
    equals = [version for version in rejected if version.gates_passed == furthest]
    if gates[furthest].keep == "best":
        return max(reversed(equals), key=lambda version: version.score)
    return equals[0 if gates[furthest].keep == "first" else -1]


def _restore_best(scope: Scope, gates: Sequence[Gate], rejected: list[_Version]) -> _Version:
    best = _best(gates, rejected)
    scope.values.update(best.values)
    scope.workspace.restore(best.files)
    return best
