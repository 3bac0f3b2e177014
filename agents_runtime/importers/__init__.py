"""Turns another framework's team into a template. Its files are only ever read as data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import printable
from agents_runtime.importers import autogen, chatdev, crewai, crewai_json
from agents_runtime.importers.blueprint import Blueprint
from agents_runtime.importers.sources import Sources
from agents_runtime.importers.writing import as_template

NAMED_TEAMS = 10


class Importer(Protocol):
    FRAMEWORK: str

    def find(self, sources: Sources) -> list[str]:
        """The main file of each team that is in this format."""

    def convert(self, sources: Sources, path: str) -> Blueprint: ...


IMPORTERS: Sequence[Importer] = (crewai, crewai_json, autogen, chatdev)


@dataclass(frozen=True)
class Imported:
    template: str
    notes: list[str]  # what was chosen or left out, a line each


def import_team(sources: Sources) -> Imported:
    """Raises BadInput. An AgentStore team comes back as it is, faults and all, since they are mended in an editor."""
    found: list[tuple[str, Importer | None]] = [(path, each) for each in IMPORTERS for path in each.find(sources)]
    # Its prompts may speak of another framework, and another's may use its keys, but not at the start of a line.
    found = [(path, None) for path in sources.with_keys("roles", "steps", at_top=bool(found))] or found
    if not found:
        raise _no_team(sources)
    if len(found) > 1:
        paths = ", ".join(path[:200] for path, _ in found[:NAMED_TEAMS])
        raise BadInput(printable(f"There are {len(found)} teams here, among them {paths}. Import one at a time."))
    [(path, importer)] = found
    if importer is None:
        return Imported(printable(re.sub(r"\r\n?", "\n", sources.text(path))), [])
    blueprint = importer.convert(sources, path)
    template = as_template(blueprint, framework=importer.FRAMEWORK)
    return Imported(template, blueprint.notes.lines(sources.unread()))


def _no_team(sources: Sources) -> BadInput:
    for path in sources.paths:
        sources.text(path)  # a file that cannot be read is the likelier cause
    if len(sources.paths) == 1:
        sources.value(sources.paths[0])
    return BadInput(
        "No team was found. Give CrewAI's agents.yaml with tasks.yaml, or crew.jsonc with its agents; "
        "a team's JSON from AutoGen Studio 0.4.1 or later; or a ChatDev 2 workflow."
    )
