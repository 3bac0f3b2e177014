"""`image`: a picture from an OpenAI-compatible image model, saved as a file."""

import base64
import json
import re
from functools import partial

from agents_runtime.core.errors import BadInput
from agents_runtime.core.outbound import HttpRequest, HttpResponse, Outbound, Unreachable
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools import reaching
from agents_runtime.tools.settings import FILE, Images, NotSetUp, Settings
from agents_runtime.workspace.files import BadFile, Workspace, clean_path

DESCRIPTION = "Draw a picture from a description, and save the image as a .png file."
USUAL_IMAGE_BYTES = 2 * MIB
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
PARAMETERS = {
    "type": "object",
    "required": ["prompt", "path"],
    "properties": {"prompt": {"type": "string", "minLength": 1}, "path": {"type": "string"}},
    "additionalProperties": False,
}

_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|RIFF....WEBP", re.DOTALL)


def tool(settings: Settings) -> Tool:
    if not (service := settings.image):
        raise NotSetUp(f"The operator must name an image model under image in {FILE}.")
    if "image" not in settings.prices:
        raise NotSetUp(f"It has no price, so no cap could hold. The operator must add image to prices in {FILE}.")
    return Tool("image", DESCRIPTION, PARAMETERS, partial(_run, service, reaching.service(service)), is_outside=True)


async def _run(service: Images, outbound: Outbound, use: ToolUse) -> ToolResult:
    path = _place(use)
    # No response_format: some models refuse it, and either form of answer is read.
    wanted = service.model_dump(include={"model", "size", "quality"}, exclude_none=True)
    body = json.dumps({**wanted, "prompt": printable(use.arguments["prompt"]), "n": 1}).encode()
    url = f"{service.url.rstrip('/')}/images/generations"
    response = await outbound(HttpRequest(url, "POST", {"Content-Type": "application/json"}, body, False))
    if response.status != 200:
        raise Unreachable(f"The image model answered HTTP {response.status}. {_complaint(response)}".strip())
    try:
        made = json.loads(response.body)["data"][0]
        encoded, link = made.get("b64_json"), made.get("url")
        picture = base64.b64decode(encoded) if encoded else (await outbound(HttpRequest(link))).body
    except (ValueError, LookupError, TypeError, AttributeError):
        picture = b""
    if not _PICTURE.match(picture):
        raise Unreachable("The image model's answer holds no PNG, JPEG or WebP picture.")
    return ToolResult(f"Saved {path} ({len(picture):,} bytes).", changes={path: picture})


def _place(use: ToolUse) -> str:
    """Checked first, so that no picture is bought that cannot be kept."""
    try:
        path = clean_path(use.arguments["path"])
        Workspace(use.files).write(path, bytes(USUAL_IMAGE_BYTES))
    except BadFile as error:
        raise BadInput(str(error)) from error
    if not path.lower().endswith(SUFFIXES):
        raise BadInput(f"The path must end in one of {', '.join(SUFFIXES)}.")
    return path


def _complaint(response: HttpResponse) -> str:
    """Only about the prompt: the operator's account is none of a buyer's business."""
    try:
        return printable(json.loads(response.body)["error"]["message"][:500]) if response.status == 400 else ""
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
