"""What a programmer needs to know of a file in order to use it, read from the file itself."""

from collections.abc import Iterable, Iterator

from agents_runtime.core.text import clip
from agents_runtime.language import source

WHOLE_CHARS = 1_200  # a file this short says more than its outline would
OTHER_FILE_CHARS = 3_000
STATEMENT_CHARS = 300


def interface(text: str, path: str) -> str:
    """Signatures, docstrings, constants and exports. A file that is not code is shown clipped."""
    found = source.parse(text, path) if len(text) > WHOLE_CHARS else None
    return clip(text.rstrip(), OTHER_FILE_CHARS) if found is None else "\n".join(_outline(found.code, found.parts))


def _outline(code: bytes, parts: Iterable[source.Part]) -> Iterator[str]:
    for part in parts:
        is_private = part.name.startswith(("_", "#")) and not part.name.endswith("__")
        if is_private or part.kind == "import":
            continue
        head = code[part.start : part.body_start or part.end].decode(errors="replace").rstrip()
        if part.body_start:
            yield f'{head} """{part.summary}"""' if part.summary else head
            yield from _outline(code, part.members)
        elif part.kind == "value" or "export" in head:
            yield clip(head, STATEMENT_CHARS)
