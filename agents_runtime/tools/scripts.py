"""`python` and `shell`: run a script in the sandbox, and keep the files that it changes."""

from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools.arguments import TEXT, parameters, script

LIMITS = SandboxLimits(timeout_s=60)


async def _python(use: ToolUse) -> ToolResult:
    code = script(use.arguments["code"], ("python", "python3", "py"))
    return await _run(use, code, 'PYTHONPATH="/workspace:$PYTHONPATH" exec python /opt/kit/script.py')


async def _shell(use: ToolUse) -> ToolResult:
    return await _run(use, script(use.arguments["command"], ("shell", "sh", "bash")), "exec bash")


async def _run(use: ToolUse, source: bytes, interpreter: str) -> ToolResult:
    # From a file, so that errors quote their line and the script cannot read itself as its input.
    argv = ("sh", "-c", f"cat > /tmp/script && {interpreter} /tmp/script < /dev/null")
    result = await use.sandbox.run(Command(argv, source, LIMITS, keeps_files=True), use.files)
    lines = [result.report()]
    if result.exit_status and not result.exceeded and (result.stdout or result.stderr or result.note):
        lines.append(f"[Exit status {result.exit_status}.]")
    for verb, is_gone in (("Wrote", False), ("Removed", True)):
        if paths := [path for path, content in result.changes.items() if (content is None) == is_gone]:
            lines.append(f"[{verb} {', '.join(paths)}.]")
    return ToolResult("\n".join(lines), result.passed, result.changes)


PYTHON = Tool(
    "python",
    "Runs Python code in the project's folder, with no network. Shows what it prints and keeps the files it writes.",
    parameters({"code": TEXT}),
    _python,
)
SHELL = Tool(
    "shell",
    "Runs a bash command in the project's folder, with no network. Shows its output and keeps the files it writes.",
    parameters({"command": TEXT}),
    _shell,
)
