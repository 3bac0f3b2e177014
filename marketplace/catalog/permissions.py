"""What a team asks of its buyer, in the words that listings, installs and moderators all use."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db import models

from agents_runtime.core.money import format_usd
from agents_runtime.core.outbound import ANY_HOST
from agents_runtime.steps.skills import SKILLS
from agents_runtime.template import Team
from agents_runtime.tools import inside


class Kind(models.TextChoices):
    CODE = "code", "Runs code in a sandbox"
    MEMORY = "memory", "Remembers your earlier runs"
    SKILLS = "skills", "Uses your skills"
    OUTSIDE = "outside", "Reaches outside the run"
    HIRING = "hiring", "Pays other teams or people"


@dataclass(frozen=True)
class Permission:
    kind: Kind
    label: str
    tool: str = ""  # as `Grants` names it
    host: str = ""


def asked_by(team: Team) -> list[Permission]:
    return list(_asked_by(team))


def added(*, before: Team | None, after: Team) -> list[Permission]:
    earlier = asked_by(before) if before else []
    return [each for each in asked_by(after) if each not in earlier]


def payments_by(team: Team) -> list[str]:
    """Each names its sum, so an update that raises one asks again."""
    hires = [
        f"Hire {each.team or 'a team found by search'}, for up to {format_usd(each.cap_micros)} of your cap each time"
        for each in team.openings
    ]
    wages = [
        f"Pay a person you invite {format_usd(each.wage_micros)} of your cap for an answer"
        for each in team.paid_questions
    ]
    return list(dict.fromkeys([*hires, *wages]))


def _asked_by(team: Team) -> Iterator[Permission]:
    if team.runs_code or inside.RUN_CODE.intersection(team.all_tools):
        yield Permission(Kind.CODE, "Run code in a sandbox")
    if team.memory:
        yield Permission(Kind.MEMORY, "Remember from one of your runs to the next")
    for name in team.all_tools:
        if name == SKILLS:
            yield Permission(Kind.SKILLS, "Read, call and add to your skills", tool=name)
        elif name not in inside.NAMES:
            yield Permission(Kind.OUTSIDE, f"Use the tool {name}", tool=name)
    yield from (Permission(Kind.HIRING, label) for label in payments_by(team))
    for host in team.hosts:
        yield Permission(Kind.OUTSIDE, "Reach any public host" if host == ANY_HOST else f"Reach {host}", host=host)
