"""A team's steps as pages draw them."""

from dataclasses import dataclass

from agents_runtime.steps.base import Step
from agents_runtime.steps.roles import display_name
from agents_runtime.template import Team


@dataclass(frozen=True)
class Stage:
    id: str
    label: str
    roles: list[str]
    reviewers: list[str]
    runs_code: bool
    is_optional: bool


def stages(team: Team) -> list[Stage]:
    return [_stage(team, step) for step in team.steps]


def _stage(team: Team, step: Step) -> Stage:
    def shown(names: list[str]) -> list[str]:
        return [display_name(name, team.roles[name]) for name in dict.fromkeys(names)]

    within = list(step.walk())
    return Stage(
        id=step.id,
        label=step.label,
        roles=shown([name for each in within for name in each.speakers]),
        reviewers=shown([each.review.by for each in within if each.review]),
        runs_code=any(each.check or each.runs_code for each in within),
        is_optional=step.when is not None,
    )
