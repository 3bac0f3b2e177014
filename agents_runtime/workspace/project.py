"""The files that a buyer brings for a team to start from, less those that no team should be given."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import FileRef
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable
from agents_runtime.workspace.files import MAX_FILES, MAX_TOTAL_BYTES, RESERVED_FOLDERS, BadFile, Workspace, clean_path

MAX_ENTRIES = 50_000  # folders and what is left out count too
NAMED_IN_NOTE = 10

DESKTOP_LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini"}
_LEFT_OUT = {
    *RESERVED_FOLDERS,
    *DESKTOP_LITTER,
    *(".hg", ".svn", ".idea", "node_modules", ".venv", "venv", ".tox"),
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"),
}
_KEYS = re.compile(r"\.env(\.(?!example$|sample$|template$).+)?")  # files are sent to a model's provider


@dataclass(frozen=True)
class Project:
    files: Workspace
    left_out: tuple[str, ...] = ()

    @property
    def manifest(self) -> dict[str, FileRef]:
        return self.files.manifest()

    @property
    def note(self) -> str:
        """What the buyer is told, if anything was left out."""
        more = len(self.left_out) - NAMED_IN_NOTE
        names = ", ".join(name[:100] for name in self.left_out[:NAMED_IN_NOTE])
        return names and printable(f"Left out: {names}{f' and {more:,} more' if more > 0 else ''}.")

    def without(self, hidden: Collection[bytes]) -> "Project":
        """Leaves out every copy of these, whatever its name and its line ends."""
        texts = set(map(_bare, hidden)) - {b""}
        copies = [path for path, content in self.files.items() if _bare(content) in texts]
        kept = Workspace({path: content for path, content in self.files.items() if path not in copies})
        return Project(kept, (*(f"{path} (your hidden checks)" for path in copies), *self.left_out))


def _bare(content: bytes) -> bytes:
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").strip()


def unwanted_part(path: str) -> str | None:
    """The folder or file for whose sake this path is left out."""
    parts = path.split("/")
    unwanted = (at for at, part in enumerate(path.lower().split("/"), 1) if part in _LEFT_OUT or _KEYS.fullmatch(part))
    return next(("/".join(parts[:at]) for at in unwanted), None)


def room_left(files: Workspace) -> int:
    return MAX_TOTAL_BYTES - sum(map(len, files.values()))


def admit(files: Workspace, path: str, content: bytes) -> None:
    """Raises BadFile."""
    if clean_path(path) != path:
        raise BadFile(f"The name {path!r} starts or ends with a space, a quote, a star or a bracket. Rename it.")
    if path in files:
        raise BadFile(f"It holds {path!r} twice. Keep one.")
    if len(files) >= MAX_FILES:
        raise BadFile(f"It holds more than {MAX_FILES} files. Leave out what the team does not need.")
    if len(content) > room_left(files):
        raise BadFile(f"Its files come to more than {MAX_TOTAL_BYTES // MIB} MiB, at {path!r}. Leave out large ones.")
    files.write(path, content)


def read_folder(folder: Path, *, except_for: Path | None = None) -> Project:
    """Follows no link. Raises BadInput."""
    files, left_out = Workspace(), []
    skipped = except_for and except_for.resolve()
    try:
        for path, entry in _entries(folder.resolve(), skipped):
            if unwanted_part(path) or Path(entry.path) == skipped:
                left_out.append(path)
            elif entry.is_file(follow_symlinks=False):
                with Path(entry.path).open("rb") as file:
                    admit(files, path, file.read(room_left(files) + 1))
            elif not entry.is_dir(follow_symlinks=False):
                left_out.append(f"{path} (a link or a special file)")
        if not files:
            raise BadFile(f"It holds no files. {Project(files, tuple(left_out)).note}".rstrip())
    except BadFile as error:
        raise BadInput(printable(f"{folder} cannot be used. {error}")) from error
    except OSError as error:
        raise BadInput(printable(f"{error.filename} cannot be read: {error.strerror}.")) from error
    return Project(files, tuple(sorted(left_out)))


def _entries(root: Path, skipped: Path | None) -> Iterator[tuple[str, os.DirEntry[str]]]:
    pending, seen = [root], 0
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if (seen := seen + 1) > MAX_ENTRIES:
                    raise BadFile(f"It holds more than {MAX_ENTRIES:,} files and folders.")
                place = Path(entry.path)
                path = place.relative_to(root).as_posix()
                if entry.is_dir(follow_symlinks=False) and place != skipped and not unwanted_part(path):
                    pending.append(place)
                yield path, entry
