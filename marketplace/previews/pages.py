"""Serves a delivery's files as a static site."""

import asyncio
import mimetypes
from collections.abc import Mapping
from pathlib import PurePosixPath

from marketplace.previews.visits import Problem, Visit

# Python's own table, not the machine's, and what older Pythons lack. A browser runs a module only with the right type.
_TYPES = {
    **mimetypes.MimeTypes().types_map[True],
    **dict.fromkeys((".js", ".mjs", ".cjs"), "text/javascript"),
    **dict.fromkeys((".md", ".py"), "text/plain"),
    **{f".{name}": f"font/{name}" for name in ("woff", "woff2", "ttf", "otf")},
    ".map": "application/json",
    ".ogg": "audio/ogg",
    ".webp": "image/webp",
}


async def serve(visit: Visit, files: Mapping[str, bytes]) -> None:
    if visit.method not in ("GET", "HEAD"):
        raise Problem(405, "There is no server", f"This delivery is a static page, so nothing takes a {visit.method}.")
    path = visit.scope["path"].removeprefix("/")
    if not path or path.endswith("/"):
        path += "index.html"
    if path in files:
        content = await asyncio.to_thread(files.__getitem__, path)
        await visit.answer(200, [("content-type", _type_of(path))], content)
    elif f"{path}/index.html" in files:  # its relative links need the slash
        await visit.answer(302, [("location", f"{visit.origin}{visit.raw_path}/{visit.query}")])
    else:
        raise Problem(404, "No such file", f"The delivery has no file named {path}.")


def _type_of(path: str) -> str:
    kind = _TYPES.get(PurePosixPath(path).suffix.lower(), "application/octet-stream")
    return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
