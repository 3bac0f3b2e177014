"""The tools and hosts that a team declares, and what a run has once the buyer has granted them."""

import re
from collections.abc import Collection, Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from agents_runtime.core.errors import BadInput
from agents_runtime.core.outbound import ANY_HOST
from agents_runtime.core.tools import Grants, Toolbox
from agents_runtime.language.sections import Section, suggest
from agents_runtime.steps.skills import SKILLS

MAX_HOSTS = 50


def _host(name: str) -> str:
    if name != ANY_HOST and not (len(name) <= 253 and re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*", name.lower())):
        raise ValueError(f"must be a host's name, such as api.example.com, or '{ANY_HOST}' for any public host.")
    return name.lower()


ToolNames = Annotated[tuple[Annotated[str, Field(pattern=r"^[\w.-]{1,80}$")], ...], Field(max_length=100)]


class Needs(Section):
    tools: ToolNames = ()
    optional_tools: ToolNames = ()
    hosts: tuple[Annotated[str, AfterValidator(_host)], ...] = Field((), max_length=MAX_HOSTS)

    @property
    def all_tools(self) -> list[str]:
        return list(dict.fromkeys([*self.tools, *self.optional_tools]))

    def to_grant(self, toolbox: Toolbox) -> list[str]:
        """The tools that reach beyond the run. Launching grants the others."""
        return [name for name in self.all_tools if any(tool.is_outside for tool in toolbox.named(name))]

    def in_force(self, given: Grants, toolbox: Toolbox) -> Grants:
        """Only what was both declared and granted, and is here."""
        withheld = set(self.to_grant(toolbox)) - set(given.tools)
        tools = tuple(name for name in self.all_tools if name not in withheld and not why_missing(name, toolbox))
        return Grants(tools=tools, hosts=tuple(filter(self.covers, given.hosts)), unasked=given.unasked)

    def within(self, outer: Grants, *, free: Collection[str] = ()) -> Grants:
        """For a team that works for another. It has what that one has, and the `free` tools. Raises BadInput."""
        tools = tuple(name for name in self.all_tools if {name, name.partition(".")[0]} & {*outer.tools, *free})
        if lacking := [name for name in self.tools if name not in tools]:
            raise BadInput(f"It needs {', '.join(lacking)}, which the team around it does not have.")
        # Only ever the buyer's own words: a grant by name brings secrets and private addresses, which `*` does not.
        hosts = tuple(host for host in outer.hosts if self.covers(host) or (host == ANY_HOST and self.hosts))
        return Grants(tools=tools, hosts=hosts, unasked=outer.unasked)

    def lack(self, given: Grants, toolbox: Toolbox) -> str | None:
        """Says which tool that is needed or granted is not here."""
        reasons = ((name, why_missing(name, toolbox)) for name in (*self.tools, *given.tools))
        return next((f"The tool {name} is not set up here. {reason}" for name, reason in reasons if reason), None)

    def require(self, given: Grants, toolbox: Toolbox) -> None:
        """Raises BadInput unless the team could work with these grants."""
        for name in (*given.tools, *given.unasked):
            if name not in self.all_tools:
                raise BadInput(f"This team does not use a tool {name[:80]!r}. {suggest(name, self.all_tools)}")
        if lack := self.lack(given, toolbox):
            raise BadInput(lack)
        if lacking := [name for name in self.to_grant(toolbox) if name in self.tools and name not in given.tools]:
            raise BadInput(f"This team cannot work without {', '.join(lacking)}. Grant that at launch.")
        self._require_hosts(given.hosts)

    def _require_hosts(self, hosts: Sequence[str]) -> None:
        if len(hosts) > MAX_HOSTS:
            raise BadInput(f"Grant at most {MAX_HOSTS} hosts.")
        for host in hosts:
            try:
                is_covered = self.covers(_host(host))
            except ValueError as error:
                raise BadInput(f"{host[:80]!r} {error}") from error
            if not is_covered:
                raise BadInput(f"This team does not ask for the host {host!r}. {suggest(host, self.hosts)}")

    def covers(self, host: str) -> bool:
        return host.lower() in self.hosts or ANY_HOST in self.hosts


def why_missing(name: str, toolbox: Toolbox) -> str:
    """Empty for a tool that is ready."""
    if name == SKILLS or toolbox.named(name):
        return ""
    known = toolbox.missing.get(name) or toolbox.missing.get(name.partition(".")[0])
    return known or f"No tool has that name. {suggest(name, [*toolbox.ready, *toolbox.missing])}"
