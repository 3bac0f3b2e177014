"""Writes a blueprint as YAML that is pleasant to go on editing, and proves that it is a valid team."""

import json
import re
import unicodedata
from typing import Any

import yaml

from agents_runtime.core.errors import BadInput
from agents_runtime.importers.blueprint import Blueprint, present
from agents_runtime.language import document
from agents_runtime.template import parse_team
from agents_runtime.template.team import FORMAT

WIDTH = 100


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    style = "|" if "\n" in text else ">" if len(text) > WIDTH else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    is_words = all(isinstance(item, str) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_words)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)


def as_template(team: Blueprint, *, framework: str) -> str:
    """Raises BadInput if the team does not fit the format's limits."""
    title = " ".join(team.title.split())[:80]
    head = present(format=FORMAT, name=_slug(title), title=title[:1].upper() + title[1:])
    head |= present(summary=" ".join(team.summary.split())[:500], example=present(goal=team.example_goal[:2_000]))
    needs = present(optional_tools=list(team.tools), hosts=["*"] if "fetch" in team.tools else None)
    if team.tools:
        team.notes.add(f"The team uses these tools of ours where the buyer grants them: {', '.join(team.tools)}.")
    sections = [head, needs, present(inputs=team.inputs), {"roles": team.roles}, {"steps": team.steps}]
    _require_small(sections)
    parts = (
        yaml.dump(section, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=WIDTH)
        for section in filter(None, sections)
    )
    text = f"# Imported from {framework}.\n" + "\n".join(parts)
    try:
        parse_team(text)
    except document.InvalidDocument as invalid:
        problem = invalid.problems[0]
        message = f"This team cannot be imported: in the template, {problem.field} {problem.message}"
        raise BadInput(message) from invalid
    return text


def _require_small(sections: list[dict[str, Any]]) -> None:
    """Before it is written, which is slow: one long text can be used by many steps."""
    size = 0
    for piece in json.JSONEncoder(ensure_ascii=False).iterencode(sections):
        size += len(piece)
        if size > document.MAX_BYTES:
            raise BadInput(f"This team cannot be imported: it comes to more than {document.MAX_BYTES // 1024} KiB.")


def _slug(title: str) -> str:
    words = re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower())
    return "-".join(words)[:60].rstrip("-") or "imported-team"
