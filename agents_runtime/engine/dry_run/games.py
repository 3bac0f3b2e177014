"""The shape of a game's or a hire's result is unknown, so a dry run leaves out a step that fails for want of one."""

from collections.abc import Collection, Iterator
from typing import Any

from agents_runtime.language.counts import Count
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.language.sections import Section
from agents_runtime.steps.base import Step
from agents_runtime.steps.hire import Hire
from agents_runtime.steps.play import Play
from agents_runtime.template import Team


def dependants(team: Team) -> set[str]:
    """The ids of the steps that use such an output, at any remove."""
    unknown: set[str] = set()
    users: set[str] = set()
    for step in team.walk():
        if any(template.names & unknown for _, value in step for template in _templates(value)):
            users |= {each.id for each in step.walk()}
        if step.id in users or any(isinstance(each, Play | Hire) for each in step.walk()):
            unknown.add(step.id)
    return users


def _templates(value: Any) -> Iterator[Template]:
    """Not those of nested steps."""
    value = value.expression if isinstance(value, Count) else value
    if isinstance(value, Template):
        yield value
    elif isinstance(value, Section | dict | tuple) and not isinstance(value, Step):
        for inner in value if isinstance(value, tuple) else dict(value).values():
            yield from _templates(inner)


def skipping(value: Any, ids: Collection[str]) -> Any:
    """A copy of a team, or of any part of one, in which those steps are never taken."""
    if isinstance(value, Step) and value.id in ids:
        return value.model_copy(update={"when": Expression("false")})
    if isinstance(value, Section):
        return value.model_copy(update={key: skipping(inner, ids) for key, inner in value})
    if isinstance(value, dict):
        return {key: skipping(inner, ids) for key, inner in value.items()}
    return tuple(skipping(inner, ids) for inner in value) if isinstance(value, tuple) else value
