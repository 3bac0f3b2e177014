"""`read_pdf`: the text of a PDF. A stranger wrote the file, so it is parsed in the sandbox."""

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools.arguments import TEXT, existing_file, file_name, parameters

LIMITS = SandboxLimits(timeout_s=120)


async def _read(use: ToolUse) -> ToolResult:
    path = existing_file(use)
    copy = file_name(use.arguments["save_as"]) if use.arguments.get("save_as") else None
    if copy == path:
        raise BadInput(f"save_as would replace {path} itself. Choose another name.")
    result = await use.sandbox.run(Command(("read-pdf",), use.files[path], LIMITS), {})
    text = result.stdout.decode(errors="replace").strip()
    if result.exceeded:
        raise BadInput(f"Reading {path} passed the limit on {result.exceeded}. Split it into smaller files.")
    if not result.passed:
        raise BadInput(f"{path} {text or 'could not be read. Export it again.'}")
    if copy:
        return ToolResult(
            f"Wrote the text of {path} to {copy} ({len(text):,} characters).", changes={copy: result.stdout}
        )
    return ToolResult(text)


TOOL = Tool(
    "read_pdf",
    "Reads the text of a PDF document in the project, or saves it as the text file `save_as`.",
    parameters({"path": TEXT}, save_as=TEXT),
    _read,
)
