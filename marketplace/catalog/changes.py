"""What changed from one version of a team to another, as far as the reader may know."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from agents_runtime.language.rendering import Template
from agents_runtime.steps.base import Step
from agents_runtime.steps.roles import display_name
from agents_runtime.template import Team
from marketplace.accounts.models import User
from marketplace.catalog import differences, permissions, queries
from marketplace.catalog.models import Version

MAX_NOTES = 20

_Parts = Mapping[str, tuple[str, Any]]  # by name: a label, and something that differs when the part does


@dataclass(frozen=True)
class Group:
    title: str
    added: list[str]
    removed: list[str]
    changed: list[str]


@dataclass(frozen=True)
class Changes:
    before: Version | None
    after: Version
    noted: list[Version]  # those with notes, newest first, from `after` back to just after `before`
    permissions_added: list[permissions.Permission]
    permissions_dropped: list[permissions.Permission]
    groups: list[Group]
    difference: differences.Difference | None  # None: the reader may not read the prompts


def between(user: User | None, before: Version | None, after: Version, *, for_operator: bool = False) -> Changes:
    """The caller has checked that the user may see both versions, or with `for_operator` that they are one."""
    old, new = before.team if before else None, after.team
    may_read = for_operator or all(queries.may_read_prompts(user, each) for each in (before, after) if each)
    return Changes(
        before=before,
        after=after,
        noted=[each for each in (after, *_skipped(user, before, after)) if each.notes],
        permissions_added=permissions.added(before=old, after=new),
        permissions_dropped=permissions.added(before=new, after=old) if old else [],
        groups=_groups(old, new) if old else [],
        difference=differences.between(before.template if before else "", after.template) if may_read else None,
    )


def _skipped(user: User | None, before: Version | None, after: Version) -> list[Version]:
    if before is None:
        return []
    versions = queries.versions_for(user, after.listing).filter(number__gt=before.number, number__lt=after.number)
    return list(versions.exclude(notes="").defer("template")[: MAX_NOTES - 1])


def _groups(old: Team, new: Team) -> list[Group]:
    kinds = {"Inputs": _inputs, "Roles": _roles, "Steps": _steps, "Details": _details}
    groups = (_group(title, parts(old), parts(new)) for title, parts in kinds.items())
    return [group for group in groups if group.added or group.removed or group.changed]


def _group(title: str, old: _Parts, new: _Parts) -> Group:
    return Group(
        title,
        added=[label for name, (label, _) in new.items() if name not in old],
        removed=[label for name, (label, _) in old.items() if name not in new],
        changed=[label for name, (label, value) in new.items() if name in old and old[name][1] != value],
    )


def _inputs(team: Team) -> _Parts:
    return {name: (each.title or name, _comparable(each)) for name, each in team.inputs.items()}


def _roles(team: Team) -> _Parts:
    return {name: (display_name(name, role), _comparable(role)) for name, role in team.roles.items()}


def _steps(team: Team) -> _Parts:
    return {step.id: (step.label, _comparable(dict(step))) for step in team.walk()}


def _details(team: Team) -> _Parts:
    values = {
        "Title": team.title,
        "Summary": team.summary,
        "README": team.readme,
        "Category": team.category,
        "Tags": team.tags,
        "Example": team.example,
        "Facts": team.facts,
        "Memory": team.memory,
        f"Licence {team.licence}": team.licence,
        "Closed prompts": team.prompts == "closed",
    }
    return {label: (label, _comparable(value)) for label, value in values.items() if value}


def _comparable(value: Any) -> Any:
    """A nested step counts only by its id, so that a change to it is not also one to every step around it."""
    match value:
        case Template():
            return value.source
        case Step():
            return value.id
        case BaseModel() | dict():
            return {key: _comparable(each) for key, each in dict(value).items()}
        case list() | tuple():
            return [_comparable(each) for each in value]
    return value
