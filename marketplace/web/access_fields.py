"""The part of an order's form that says what the team may reach, and who plays its roles."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.http import QueryDict

from agents_runtime.core.outbound import ANY_HOST
from agents_runtime.core.tools import Grants, Toolbox
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import BUYER
from agents_runtime.template import Team
from agents_runtime.template.needs import why_missing

INVITED = "invited"
MAX_MEANING_CHARS = 300


@dataclass(frozen=True)
class ToolField:
    name: str
    meaning: str
    is_needed: bool
    is_outside: bool
    price_micros: int
    missing: str  # why it is not set up


@dataclass(frozen=True)
class SeatField:
    role: str
    title: str
    player: str  # empty for the model, BUYER or INVITED
    address: str


def tools(team: Team, toolbox: Toolbox) -> Iterator[ToolField]:
    for name in team.all_tools:
        found = toolbox.named(name)
        meaning = found[0].description if len(found) == 1 else ", ".join(tool.name for tool in found)
        yield ToolField(
            name=name,
            meaning=meaning[:MAX_MEANING_CHARS],
            is_needed=name in team.tools,
            is_outside=any(tool.is_outside for tool in found),
            price_micros=max((tool.price_micros for tool in found), default=0),
            missing=why_missing(name, toolbox),
        )


def posted_grants(data: QueryDict, within: str) -> Grants:
    granted, typed = data.getlist(f"{within}grant"), data.get(f"{within}more_hosts", "")
    hosts = dict.fromkeys([*data.getlist(f"{within}host"), *typed.replace(",", " ").split()])
    unasked = [name for name in data.getlist(f"{within}unasked") if name in granted]
    return Grants(tools=tuple(granted), hosts=tuple(hosts), unasked=tuple(unasked))


def typed_hosts(team: Team, grants: Grants) -> str | None:
    """Those that have no box of their own. None if the team asks for no others."""
    return " ".join(host for host in grants.hosts if host not in team.hosts) if ANY_HOST in team.hosts else None


def seats(team: Team, data: QueryDict | None, people: dict[str, str]) -> Iterator[SeatField]:
    """Fields are named by number, since a role's name can be any text."""
    offered = {name: role for name, role in team.roles.items() if role.person or team.prompts == "open"}
    for number, (name, role) in enumerate(offered.items()):
        if data is not None:
            player, address = data.get(f"seat-{number}", ""), data.get(f"address-{number}", "").strip()
        elif people.get(name, "") in ("", BUYER):
            player, address = people.get(name, ""), ""
        else:
            player, address = INVITED, people[name]
        yield SeatField(name, display_name(name, role), player, address)
