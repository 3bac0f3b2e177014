"""A team's steps as pages draw them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents_runtime.core.money import format_usd
from agents_runtime.steps.base import MAX_TITLE_CHARS, Step
from agents_runtime.steps.hire import Hire
from agents_runtime.steps.question import AskBuyer
from agents_runtime.steps.roles import display_name
from agents_runtime.template import Team


@dataclass(frozen=True)
class Stage:
    id: str
    kind: str
    label: str
    caption: str  # how its nested steps are taken, unless simply in order
    roles: list[str]
    reviewer: str
    runs_code: bool
    is_optional: bool
    pays: str  # whom, and how much
    nested: list["Stage"]
    repair: list["Stage"]


def stages(team: Team, *, with_plumbing: bool = False) -> list[Stage]:
    """Plumbing is the steps that involve no role, command or file."""
    return list(_stages(team, team.steps, with_plumbing))


def _stages(team: Team, steps: Sequence[Step], with_plumbing: bool) -> Iterator[Stage]:
    for step in steps:
        stage = Stage(
            id=step.id,
            kind=step.kind,
            label=_label(step),
            caption=_caption(step),
            roles=_shown(team, [name for each in _own_work(step) for name in _roles(each)]),
            reviewer=_shown(team, [step.review.by])[0] if step.review else "",
            runs_code=step.runs_code or step.check is not None,
            is_optional=step.when is not None,
            pays=_pays(step),
            nested=list(_stages(team, step.nested, with_plumbing)),
            repair=list(_stages(team, step.repair or (), with_plumbing)),
        )
        does_work = stage.roles or stage.reviewer or stage.runs_code or getattr(step, "writes", None)
        if with_plumbing or stage.nested or does_work:
            yield stage


def _label(step: Step) -> str:
    """A title that is filled in later keeps its fixed words, as in "Write …", if it begins with some."""
    title = step.title.source if step.title else ""
    if title.startswith("{") or "{%" in title or "{{" not in title:
        return step.label
    return re.sub(r"\{\{.*?(\}\}|$)", "…", title[:MAX_TITLE_CHARS], flags=re.DOTALL)


def _pays(step: Step) -> str:
    if isinstance(step, Hire):
        return f"Hires {step.hire.team or 'a team found by search'}, for up to {format_usd(step.hire.cap_micros)}"
    return f"Pays a guest {format_usd(step.wage_micros)}" if isinstance(step, AskBuyer) and step.wage else ""


def _own_work(step: Step) -> Iterator[Step]:
    yield step
    for inner in step.nested:
        yield from _own_work(inner)


def _roles(step: Step) -> Sequence[str]:
    role = getattr(step, "role", None)  # one that asks the buyer calls no model, and so is no speaker
    return step.speakers or ([role] if role else [])


def _shown(team: Team, names: list[str]) -> list[str]:
    return [display_name(name, team.roles[name]) for name in dict.fromkeys(names)]


def _caption(step: Step) -> str:
    at_once = getattr(step, "at_once", 1)
    return {
        "parallel": "At the same time",
        "for_each": "For each item" if at_once == 1 else f"For each item, up to {at_once} at once",
        "repeat": "In one or more passes",
        "act": "By sub-teams, as they are given tasks",
        "chat": "Within a member's turn",
    }.get(step.kind, "")
