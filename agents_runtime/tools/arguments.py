"""What the parameters of the sandbox's tools have in common."""

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import JsonSchema
from agents_runtime.core.tools import ToolUse
from agents_runtime.language.sections import suggest
from agents_runtime.workspace.files import BadFile, clean_path

TEXT: JsonSchema = {"type": "string"}
PAGE_CHARS = 3_700  # a longer output would be clipped by the engine, and kept as one more file


def parameters(required: dict[str, JsonSchema], **optional: JsonSchema) -> JsonSchema:
    properties = {**required, **optional}
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def file_name(given: str) -> str:
    """A program's tracebacks and `pwd` show the files under /workspace, so a model may name them that way."""
    try:
        return clean_path(given.strip().removeprefix("/workspace/"))
    except BadFile as error:
        raise BadInput(str(error)[-400:]) from error


def existing_file(use: ToolUse) -> str:
    path = file_name(use.arguments["path"])
    if path not in use.files:
        raise BadInput(f"There is no file {path!r}. {suggest(path, use.files) if use.files else 'There are none yet.'}")
    return path
