"""`write_file`: saves text as it is given, or not at all."""

from pathlib import PurePosixPath

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import well_formed
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.language.replies import _MAY_BE_EMPTY, _OMISSION
from agents_runtime.tools.arguments import TEXT, file_name, parameters
from agents_runtime.workspace.files import BadFile, Workspace


async def _write(use: ToolUse) -> ToolResult:
    path, text = file_name(use.arguments["path"]), well_formed(use.arguments["content"])
    _require_whole(text, path, replacing=use.files.get(path, b"").decode(errors="replace"))
    content = text.encode()
    try:
        Workspace(use.files).write(path, content)
    except BadFile as error:
        raise BadInput(str(error)) from error
    return ToolResult(f"Wrote {path} ({len(content):,} bytes).", changes={path: content})


def _require_whole(text: str, path: str, *, replacing: str) -> None:
    if not text.strip() and PurePosixPath(path).name not in _MAY_BE_EMPTY:
        raise BadInput(f"The content is empty. Write all of {path}.")
    if replacing and (omission := _OMISSION.search(text)) and omission[0] not in replacing:
        raise BadInput(f"A comment ({omission[0].strip()!r}) stands in for real code. Write all of {path}.")


TOOL = Tool(
    "write_file",
    "Saves a text file in the project, replacing all of any file with that path.",
    parameters({"path": TEXT, "content": TEXT}),
    _write,
)
