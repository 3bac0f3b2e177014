"""What sort of software a delivery is, told from its files alone. The verdict and the preview start it alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Kind = Literal["command", "page", "server"]

_ENTRIES: tuple[tuple[str, Kind], ...] = (
    ("server.py", "server"),
    ("server.js", "server"),
    ("index.html", "page"),
    ("main.py", "command"),
    ("main.js", "command"),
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
    return next((Shape(kind, entry) for entry, kind in _ENTRIES if entry in files), None)
