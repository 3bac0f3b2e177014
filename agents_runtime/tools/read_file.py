"""`read_file`: a text file, a page at a time."""

import io
import itertools

from agents_runtime.core.errors import BadInput
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools.arguments import TEXT, existing_file, parameters

PAGE_CHARS = 3_700  # a longer output would be clipped by the engine, and kept as one more file
_LINE = {"type": "integer", "minimum": 1}


async def _read(use: ToolUse) -> ToolResult:
    path = existing_file(use)
    text = _decoded(path, use.files[path])
    if not text:
        return ToolResult(f"[{path} is empty.]")
    total = text.count("\n") + (not text.endswith("\n"))
    first, last = int(use.arguments.get("first_line", 1)), min(int(use.arguments.get("last_line", total)), total)
    if first > last:
        raise BadInput(f"{path} has lines 1 to {total}, and first_line must be among them and not after last_line.")
    lines = itertools.islice(io.StringIO(text, newline="\n"), first - 1, last)
    shown = next(lines)
    if len(shown) > PAGE_CHARS:
        return ToolResult(
            f"{shown[:PAGE_CHARS]}\n[Only the start of line {first} of {total}, which is too long to show.]"
        )
    for number, line in enumerate(lines, first + 1):
        if len(shown) + len(line) > PAGE_CHARS:
            return ToolResult(f"{shown}[Lines {first} to {number - 1} of {total}. Go on with first_line {number}.]")
        shown += line
    return ToolResult(shown)


def _decoded(path: str, content: bytes) -> str:
    if content.startswith(b"%PDF-"):
        raise BadInput(f"{path} is a PDF, which read_pdf reads.")
    try:
        return content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(
            f"{path} is not UTF-8 text. It has {len(content):,} bytes, which a program could read."
        ) from error


TOOL = Tool(
    "read_file",
    "Reads a text file of the project, or a range of its lines.",
    parameters({"path": TEXT}, first_line=_LINE, last_line=_LINE),
    _read,
)
