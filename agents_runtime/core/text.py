"""Making text from models and programs safe to store and short enough to send."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def well_formed(text: str) -> str:
    """Joins surrogate pairs that a stream split and replaces lone halves, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """Replaces control characters, which PostgreSQL refuses (NUL) or a terminal obeys (escapes)."""
    return _CONTROLS.sub("\ufffd", well_formed(text).replace("\r\n", "\n"))


def clip(text: str, max_chars: int) -> str:
    """Cuts out the middle, visibly. Most of what is kept is the end, where errors are reported."""
    if len(text) <= max_chars:
        return text
    head = max_chars // 3
    return f"{text[:head]}\n[... {len(text) - max_chars:,} characters left out ...]\n{text[head - max_chars :]}"
