"""`list_files`: the names and sizes of the run's files."""

from agents_runtime.core.errors import BadInput
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools.arguments import TEXT, file_name, parameters


async def _list(use: ToolUse) -> ToolResult:
    folder = use.arguments.get("folder", "").strip().rstrip("/")
    prefix = "" if folder in ("", ".", "/workspace") else f"{file_name(folder)}/"
    lines = [f"{path} ({len(use.files[path]):,} bytes)" for path in sorted(use.files) if path.startswith(prefix)]
    if prefix and not lines:
        raise BadInput(f"There is no folder {prefix!r}. Leave out `folder` to list every file.")
    return ToolResult("\n".join(lines) or "There are no files yet.")


TOOL = Tool("list_files", "Lists the project's files, or those in one folder.", parameters({}, folder=TEXT), _list)
