"""Adds storage.js to each page that is shown in a frame. It is the only change made to what a delivery serves."""

import codecs
import re
from collections.abc import Mapping
from pathlib import Path

PATH = "/.agentstore/storage.js"  # no delivery has a folder of this name
SCRIPT = Path(__file__).with_name("storage.js").read_bytes()
OPENING_BYTES = 4096  # of a page, in which its doctype is looked for
_DOCTYPE = re.compile(rb"<!doctype[^>]*>", re.IGNORECASE)


def is_needed(asked: Mapping[str, str], answered: Mapping[str, str]) -> bool:
    is_page = answered.get("content-type", "").lower().startswith("text/html") and "content-encoding" not in answered
    return is_page and asked.get("sec-fetch-dest") == "iframe"


def added_to(opening: bytes) -> bytes:
    """After the doctype, since anything before that puts the page in quirks mode."""
    if not opening or opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return opening
    doctype = _DOCTYPE.search(opening, 0, OPENING_BYTES)
    place = doctype.end() if doctype else len(opening) - len(opening.removeprefix(codecs.BOM_UTF8))
    return opening[:place] + f'<script src="{PATH}"></script>'.encode() + opening[place:]
