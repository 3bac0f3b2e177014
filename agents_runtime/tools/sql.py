"""`sql`: statements on an SQLite file of the run. Either all of them take effect, or none does."""

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools.arguments import TEXT, file_name, parameters, script

LIMITS = SandboxLimits(timeout_s=60)
_HEADER = b"SQLite format 3\0"


async def _run(use: ToolUse) -> ToolResult:
    path = file_name(use.arguments["path"])
    if (content := use.files.get(path)) and not content.startswith(_HEADER):
        raise BadInput(f"{path} is not an SQLite database. Name one, or a new file such as data.db.")
    argv = ("sh", "-c", 'mkdir -p -- "$(dirname -- "$1")" && exec run-sql "$1"', "sh", path)
    query = script(use.arguments["query"], ("sql", "sqlite"))
    result = await use.sandbox.run(Command(argv, query, LIMITS, keeps_files=True), use.files)
    if not result.passed:
        return ToolResult(f"{result.report()}\n[Nothing was changed.]", ok=False)
    # Merely opening a database that does not exist leaves an empty file.
    return ToolResult(result.report(), changes={name: new for name, new in result.changes.items() if new != b""})


TOOL = Tool(
    "sql",
    "Runs SQL on an SQLite database file of the project, which is made if need be. Shows rows and keeps changes.",
    parameters({"path": TEXT, "query": TEXT}),
    _run,
)
