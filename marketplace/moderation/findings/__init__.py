"""What a program can notice in a team or a skill. Findings advise the creator and the operator, and decide nothing."""

from collections.abc import Iterable

from agents_runtime.core.text import printable
from agents_runtime.language import document
from agents_runtime.template import Team, parse_team
from marketplace.catalog.models import Version
from marketplace.moderation.findings import hidden, posing, reach, secrets
from marketplace.moderation.findings.finding import Finding, Severity

__all__ = ["Finding", "Severity", "of_team", "of_text", "of_version"]

MAX_FINDINGS = 200  # a team's permissions alone can number 250, but they are the least and so the first to go


def of_team(team: Team) -> list[Finding]:
    """Worst first, and then by line."""
    return _of_team(team, may_be_built_in=True)


def of_version(version: Version) -> list[Finding]:
    """Its text was valid when it was saved, but the format may have grown stricter since."""
    try:
        team = parse_team(version.template)
    except document.InvalidDocument as invalid:
        faults = [
            Finding(Severity.SERIOUS, each.line, printable(f"Not a valid team: {each.field}: {each.message}"))
            for each in invalid.problems
        ]
        return _ranked([*faults, *of_text(version.template)])
    return _of_team(team, may_be_built_in=version.listing.is_built_in)


def of_text(text: str) -> list[Finding]:
    return _ranked([*secrets.find(text), *hidden.in_text(text)])


def _of_team(team: Team, *, may_be_built_in: bool) -> list[Finding]:
    source = document.parse(team.text, source="template")
    posed = posing.find(team, source, may_be_built_in=may_be_built_in)
    return _ranked([*secrets.find(team.text), *hidden.in_document(source), *reach.find(team, source), *posed])


def _ranked(findings: Iterable[Finding]) -> list[Finding]:
    ranked = sorted(dict.fromkeys(findings), key=lambda each: (list(Severity).index(each.severity), each.line))
    if len(ranked) <= MAX_FINDINGS:
        return ranked
    shown, rest = ranked[: MAX_FINDINGS - 1], ranked[MAX_FINDINGS - 1 :]
    return [*shown, Finding(rest[0].severity, rest[0].line, f"{len(rest):,} more findings are not listed.")]
