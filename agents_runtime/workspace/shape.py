"""What sort of software a delivery is, told from its files alone. The verdict and the preview start it alike."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Kind = Literal["command", "page", "server"]

MOST_CANDIDATES = 20

_PROGRAM = re.compile(r"(?!test[-_.s]|conftest|setup\.py|-)[^/]+(?<![-_.]test)(?<!\.spec)(?<!\.config)\.(py|[cm]?js)")
_READS_PORT = re.compile(rb"""["']PORT["']|env\.PORT|\bPORT\b.*process\.env""")
_SERVES = re.compile(rb"serve_forever|createServer|app\.(run|listen)\(|uvicorn\.run")
_IS_RUN = re.compile(
    rb"__main__|\bargv\b|parse_args|process\.stdin|require\.main|^(print|console\.log)\(|\binput\(", re.M
)


@dataclass(frozen=True)
class Shape:
    """A server listens on the port in $PORT. A page is opened, so it has no command."""

    kind: Kind
    entry: str

    @property
    def argv(self) -> tuple[str, ...]:
        return () if self.kind == "page" else ("python" if self.entry.endswith(".py") else "node", self.entry)


def shape_of(files: Mapping[str, bytes]) -> Shape | None:
    """None for a library, for text, and for several programs of which none is plainly the main one."""
    if entry := _first(files, "server.py", "server.js"):
        return Shape("server", entry)
    for entry in ("app.py", "app.js", "main.py", "main.js", "index.js"):
        if entry in files and _is_server(files[entry]):
            return Shape("server", entry)
    if "index.html" in files:
        return Shape("page", "index.html")
    if entry := _first(files, "main.py", "main.js"):
        return Shape("command", entry)
    candidates = sorted(filter(_PROGRAM.fullmatch, files))[:MOST_CANDIDATES]
    programs = {path: files[path] for path in candidates if _IS_RUN.search(files[path]) or _is_server(files[path])}
    entry = (
        next(iter(programs))
        if len(programs) == 1
        else _first(programs, "cli.py", "app.py", "cli.js", "app.js", "index.js")
    )
    return Shape("server" if _is_server(programs[entry]) else "command", entry) if entry else None


def reads_port(content: bytes) -> bool:
    return bool(_READS_PORT.search(content))


def _is_server(content: bytes) -> bool:
    return reads_port(content) and bool(_SERVES.search(content))


def _first(files: Mapping[str, bytes], *names: str) -> str | None:
    return next((name for name in names if name in files), None)
