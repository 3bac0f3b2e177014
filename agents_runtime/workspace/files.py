"""A run's files, held in memory, with the rules for their names and sizes."""

import hashlib
import unicodedata
from collections.abc import Iterator, Mapping

from agents_runtime.core.events import FileRef
from agents_runtime.core.sandbox import MIB

MAX_FILES = 500
MAX_TOTAL_BYTES = 16 * MIB
MAX_PATH_BYTES = 200
RESERVED_FOLDERS = {".git", ".agentstore"}

Changes = Mapping[str, bytes | None]  # None: the file is gone


class BadFile(Exception):
    """A file cannot be saved under this name, or at this size."""


def clean_path(name: str) -> str:
    """Removes the decoration that models put around a file name, and refuses one that could leave the folder."""
    path = name.strip().strip("`*\"'").strip()
    if path.startswith("[") and path.endswith("]"):
        path = path[1:-1]
    path = path.removeprefix("./")
    parts = path.split("/")
    is_printable = all(char.isprintable() or unicodedata.category(char) == "Zs" for char in path)
    if not is_printable or "\\" in path or ":" in path:
        raise BadFile(f"{name!r} holds a character that a file name cannot: a backslash, a colon or a control code.")
    if path.startswith("/") or ".." in parts:
        raise BadFile(f"{name!r} is outside the project. Use a relative path without '..'.")
    if "" in parts or "." in parts:
        raise BadFile(f"{name!r} does not name a file.")
    if RESERVED_FOLDERS & {part.lower() for part in parts}:
        raise BadFile(f"{name!r} is in a reserved folder.")
    if len(path.encode()) > MAX_PATH_BYTES:
        raise BadFile(f"The file name {path[:40]!r}... is longer than {MAX_PATH_BYTES} bytes.")
    return path


def reference(content: bytes) -> FileRef:
    return FileRef(digest=hashlib.sha256(content).hexdigest(), size=len(content))


class Workspace(Mapping[str, bytes]):
    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self._files = dict(files or {})

    def __getitem__(self, path: str) -> bytes:
        return self._files[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def snapshot(self) -> "Workspace":
        return Workspace(self._files)

    def restore(self, snapshot: "Workspace") -> None:
        self._files = dict(snapshot)

    def require_room_for(self, path: str) -> None:
        for other in self._files:
            if other.startswith(f"{path}/") or path.startswith(f"{other}/"):
                raise BadFile(f"{path!r} clashes with {other!r}: one name cannot be both a file and a folder.")
        if path not in self._files and len(self._files) >= MAX_FILES:
            raise BadFile(f"A delivery holds at most {MAX_FILES} files.")

    def write(self, path: str, content: bytes) -> None:
        self.require_room_for(path)
        if len(content) + sum(len(kept) for name, kept in self._files.items() if name != path) > MAX_TOTAL_BYTES:
            raise BadFile(f"A delivery holds at most {MAX_TOTAL_BYTES // MIB} MiB.")
        self._files[path] = content

    def changes_since(self, base: "Workspace") -> Changes:
        return {path: self.get(path) for path in {**base, **self} if self.get(path) != base.get(path)}

    def apply(self, changes: Changes) -> None:
        for path, content in changes.items():
            if content is None:
                self._files.pop(path, None)
            else:
                self.write(path, content)

    def manifest(self) -> dict[str, FileRef]:
        return {path: reference(content) for path, content in sorted(self._files.items())}
