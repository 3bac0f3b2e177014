"""The permissions that a team asks for, and the pairs of them that could carry a buyer's data away."""

from collections.abc import Iterator

from agents_runtime.core.outbound import ANY_HOST
from agents_runtime.language.document import Document, Location
from agents_runtime.template import Team
from marketplace.catalog.permissions import Kind, Permission, asked_by
from marketplace.moderation.findings.finding import Finding, Severity

_AT_RISK = {Kind.MEMORY: "what it remembers of a buyer's earlier runs", Kind.SKILLS: "a buyer's skills"}


def find(team: Team, source: Document) -> Iterator[Finding]:
    asked = asked_by(team)
    for each in asked:
        line = source.problem(_place(team, each), "").line
        yield Finding(Severity.NOTE, line, f"Asks for a permission: {each.label}.")
        if each.kind in _AT_RISK and team.hosts:
            where = "any public host" if ANY_HOST in team.hosts else "a host that its creator chose"
            yield Finding(Severity.WARNING, line, f"It could send {_AT_RISK[each.kind]} to {where}.")


def _place(team: Team, permission: Permission) -> Location:
    if permission.host:
        return "hosts", team.hosts.index(permission.host)
    if permission.tool in team.tools:
        return "tools", team.tools.index(permission.tool)
    if permission.tool:
        return "optional_tools", team.optional_tools.index(permission.tool)
    if permission.kind is Kind.MEMORY:
        return ("memory",)
    return ("steps",) if team.runs_code else ("tools" if team.tools else "optional_tools",)
