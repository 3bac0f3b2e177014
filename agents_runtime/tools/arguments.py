"""What the parameters of the sandbox's tools have in common."""

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import JsonSchema
from agents_runtime.core.text import well_formed
from agents_runtime.core.tools import ToolUse
from agents_runtime.language import fences
from agents_runtime.language.sections import suggest
from agents_runtime.workspace.files import BadFile, clean_path

TEXT: JsonSchema = {"type": "string"}
MAX_SCRIPT_CHARS = 200_000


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


def script(given: str, labels: tuple[str, ...]) -> bytes:
    """Models put a fence even around an argument. A block with any other label is content, and is not run."""
    if len(given) > MAX_SCRIPT_CHARS:
        raise BadInput(f"A script has at most {MAX_SCRIPT_CHARS:,} characters.")
    if given.lstrip().startswith("```") and (blocks := fences.blocks(given)):
        if len(blocks) > 1 or not blocks[0].is_closed or blocks[0].label not in ("", *labels):
            raise BadInput(f"That is not one whole block of {labels[0]}, so it was not run. Give only the script.")
        given = blocks[0].text
    if not given.strip():
        raise BadInput("There is nothing to run.")
    return well_formed(given).encode()
