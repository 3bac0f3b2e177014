"""`write_file`: saves text as it is given, or not at all."""

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import well_formed
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.language.replies import Unusable, require_whole
from agents_runtime.tools.arguments import TEXT, file_name, parameters
from agents_runtime.workspace.files import BadFile, Workspace


async def _write(use: ToolUse) -> ToolResult:
    path, text = file_name(use.arguments["path"]), well_formed(use.arguments["content"])
    content = text.encode()
    try:
        require_whole(text, path, replacing=use.files.get(path, b"").decode(errors="replace"))
        Workspace(use.files).write(path, content)
    except (Unusable, BadFile) as error:
        raise BadInput(str(error)) from error
    return ToolResult(f"Wrote {path} ({len(content):,} bytes).", changes={path: content})


TOOL = Tool(
    "write_file",
    "Saves a text file in the project, replacing all of any file with that path.",
    parameters({"path": TEXT, "content": TEXT}),
    _write,
)
