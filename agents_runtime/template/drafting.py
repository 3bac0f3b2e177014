"""`save_team`: keeps a team that was written during a run, as the buyer's own draft."""

import asyncio
import os
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.template.inner_team import read_team
from agents_runtime.template.team import Team, parse_team

MAX_NAMESAKES = 50
MAX_LOCAL_DRAFTS = 2_000

_PARAMETERS = {
    "type": "object",
    "required": ["template"],
    "additionalProperties": False,
    "properties": {"template": {"type": "string", "description": "The team file, as YAML."}},
}


def save_team(keep: Callable[[Team], Awaitable[str]]) -> Tool:
    """`keep` says where the draft is. It replaces nothing, and keeps the same text once, so a crash may repeat it."""

    async def run(use: ToolUse) -> ToolResult:
        return ToolResult(await keep(await read_team(use.arguments["template"])))

    description = "Saves a team file as a private draft of yours. It never replaces a team that you have."
    return Tool("save_team", description, _PARAMETERS, run, is_outside=True)


def under_each_name(team: Team) -> Iterator[tuple[str, str]]:
    """Names to try in turn, each with the team's text under that name: `poet`, `poet-2`, and so on."""
    yield team.name, team.text
    text = team.text.removeprefix("\ufeff")
    root = yaml.compose(text, yaml.BaseLoader)
    assert root
    given = [value for key, value in root.value if key.value == "name"]
    for value in given:  # none, if a merge brought it in
        for number in range(2, MAX_NAMESAKES + 1):
            name = f"{team.name[:56].rstrip('-_')}-{number}"
            yield name, f"{text[: value.start_mark.index]}{name}{text[value.end_mark.index :]}"
    raise BadInput(f"You already have a team called {team.name}. Give this one another name.")


def local_tools() -> list[Tool]:
    return [save_team(lambda team: asyncio.to_thread(_keep_as_file, team))]


def _keep_as_file(team: Team) -> str:
    folder = folders.home() / "drafts"
    folder.mkdir(parents=True, exist_ok=True)
    path = next(path for name, text in under_each_name(team) if _comes_to_hold(path := folder / f"{name}.yaml", text))
    return f"Saved as your draft {path.stem}, in the file {path}. Give that file to `agentstore run` as the team."


def _comes_to_hold(path: Path, text: str) -> bool:
    if not path.exists():
        if len(list(path.parent.glob("*.yaml"))) >= MAX_LOCAL_DRAFTS:
            raise BadInput(f"{path.parent} holds {MAX_LOCAL_DRAFTS:,} drafts. Remove some.")
        parse_team(text, source="team")
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".") as whole, suppress(FileExistsError):
            whole.write(text.encode())
            whole.flush()
            os.link(whole.name, path)  # which, unlike a rename, never replaces a file
    return path.is_file() and path.read_bytes() == text.encode()
