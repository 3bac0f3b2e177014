"""Reads a download, zipped or not, as it is. No link is followed, and nothing is unpacked onto a disk."""

import os
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import MIB
from agents_runtime.workspace import archive
from agents_runtime.workspace.files import BadFile
from agents_runtime.workspace.project import DESKTOP_LITTER, MAX_ENTRIES

# No delivery can have a file in this folder.
RECEIPT, JOURNAL, CHECKS = (f".agentstore/{name}" for name in ("receipt.json", "events.jsonl", "checks.json"))

MAX_ZIP_BYTES = 64 * MIB
MAX_UNPACKED_BYTES = 256 * MIB

_Reader = Callable[[int], bytes]


@dataclass(frozen=True)
class Download:
    members: dict[str, bytes | None]  # None: a link or a special file

    def inside_its_folder(self, expected: Collection[str] = ()) -> "Download":
        """Compressing a folder puts its name before every path."""
        top = archive.top_folder(list(self.members))
        if not top or any(path.startswith(top) for path in expected):
            return self
        return Download({path.removeprefix(top): content for path, content in self.members.items()})


def is_litter(path: str) -> bool:
    """What a file manager leaves about."""
    first, last = path.lower().partition("/")[0], path.lower().rpartition("/")[2]
    return last in DESKTOP_LITTER or (first == "__macosx" and last.startswith("._"))


def normal(path: str) -> str:
    return unicodedata.normalize("NFC", path)  # macOS decomposes accents


def is_download(path: Path) -> bool:
    return path.is_dir() or read_file(path, 2) == b"PK"


def read_file(path: Path, max_bytes: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is not a file.")
        with path.open("rb") as file:
            return file.read(max_bytes)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error


def read(path: Path) -> Download:
    """Raises BadInput."""
    members: dict[str, bytes | None] = {}
    room = MAX_UNPACKED_BYTES
    try:
        for name, reader in _in_folder(path) if path.is_dir() else _in_zip(path):
            if name in members:
                raise BadFile(f"It holds {name[:200]!r} twice, so two programs could unpack different files.")
            members[name] = content = reader(room + 1) if reader else None
            if (room := room - len(content or b"")) < 0:
                raise BadFile(f"Its files come to more than {MAX_UNPACKED_BYTES // MIB} MiB, which no download does.")
    except BadFile as error:
        raise BadInput(f"{path} cannot be checked. {error}") from error
    except OSError as error:
        raise BadInput(f"{error.filename or path} cannot be read: {error.strerror}.") from error
    return Download(members)


def _in_zip(path: Path) -> Iterator[tuple[str, _Reader | None]]:
    if not is_download(path):
        raise BadFile("It is neither a zip nor a folder.")
    if path.stat().st_size > MAX_ZIP_BYTES:
        raise BadFile(f"It is larger than {MAX_ZIP_BYTES // MIB} MiB, which no download is.")
    try:
        packed = zipfile.ZipFile(path)
    except archive.DAMAGE as error:
        raise BadFile("It is damaged or cut short. Download it again.") from error
    with packed:
        _require_few(len(packed.infolist()))
        for member in packed.infolist():
            if not (name := archive.name_of(member)).endswith("/") or member.file_size:
                yield name, partial(archive.content_of, packed, member, name)


def _in_folder(root: Path) -> Iterator[tuple[str, _Reader | None]]:
    pending, seen = [root], 0
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                _require_few(seen := seen + 1)
                place = Path(entry.path)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(place)
                else:
                    reader = partial(read_file, place) if entry.is_file(follow_symlinks=False) else None
                    yield normal(place.relative_to(root).as_posix()), reader


def _require_few(count: int) -> None:
    if count > MAX_ENTRIES:
        raise BadFile(f"It holds more than {MAX_ENTRIES:,} files and folders, which no download does.")
