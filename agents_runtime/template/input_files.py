"""A file input's value is a path among the files that the run begins with."""

import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import FileRef
from agents_runtime.core.sandbox import MIB
from agents_runtime.template.inputs import Input
from agents_runtime.workspace.files import MAX_FILES, MAX_PATH_BYTES, MAX_TOTAL_BYTES, BadFile, Workspace

FOLDER = "inputs"
MAX_NAME_BYTES = 100

_PLAIN_TEXT = (".txt", ".md", ".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml")  # none can declare its encoding
_MARKED = ("utf-8-sig", "utf-16", "utf-32")


def plain_name(file_name: str) -> str:
    """A name that any sandbox, archive and shell takes as it is. The ending is kept."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", file_name))[-1]
    name = "".join(char if unicodedata.category(char)[0] in "LMN" or char in ".-" else "_" for char in last)
    return _ending_of(name, MAX_NAME_BYTES)


def path_for(name: str, file_name: str) -> str:
    folder = f"{FOLDER}/{name}/"
    return folder + _ending_of(plain_name(file_name), max(MAX_PATH_BYTES - len(folder.encode()), 1))


def _ending_of(text: str, max_bytes: int) -> str:
    return text.encode()[-max_bytes:].decode(errors="ignore").lstrip(".-") or "file"


def as_utf8(content: bytes, *, name: str) -> bytes:
    """Text becomes what templates and programs expect. Raises BadInput for an encoding that could only be guessed."""
    encoding, is_plain_text = json.detect_encoding(content), name.lower().endswith(_PLAIN_TEXT)
    if is_plain_text or encoding in _MARKED:
        with suppress(UnicodeError):
            if "\x00" not in (text := content.decode(encoding)):
                return text.encode()
    if is_plain_text:
        raise BadInput(f'{plain_name(name)} is not UTF-8 text. Save it as UTF-8 (in Excel, as "CSV UTF-8").')
    return content


def require_fit(offered: Input, *, called: str, path: str, size: int) -> None:
    """Raises BadInput."""
    name = PurePosixPath(path).name
    if offered.type != "file":
        raise BadInput(f"{called} takes {offered.takes}, not a file.")
    if offered.extensions and not name.lower().endswith(tuple(f".{each}" for each in offered.extensions)):
        raise BadInput(f"{called} must be {offered.takes}, and {name!r} is not.")
    if size > offered.max_mib * MIB:
        raise BadInput(f"{called} is larger than {offered.max_mib} MiB. Choose a smaller file.")
    if not size:
        raise BadInput(f"{called} is an empty file. Choose another.")


def paths_in(offered: Mapping[str, Input], values: Mapping[str, str]) -> dict[str, str]:
    """The file inputs that were given, by name."""
    return {name: path for name, path in values.items() if path and offered[name].type == "file"}


def require_files(offered: Mapping[str, Input], values: Mapping[str, str], files: Mapping[str, FileRef]) -> None:
    """Raises BadInput unless each file input names one of `files` that fits it, and a run can hold them all."""
    if not (paths := paths_in(offered, values)):
        return
    for name, path in paths.items():
        if path not in files:
            raise BadInput(f"{name} takes a file, and this run has none at {path[:80]!r}. Give the file itself.")
        require_fit(offered[name], called=name, path=path, size=files[path].size)
    if len(files) > MAX_FILES or sum(file.size for file in files.values()) > MAX_TOTAL_BYTES:
        raise BadInput(f"A run begins with at most {MAX_FILES} files and {MAX_TOTAL_BYTES // MIB} MiB in all.")
    try:
        for path in paths.values():
            Workspace(dict.fromkeys(files, b"")).require_room_for(path)
    except BadFile as error:
        raise BadInput(str(error)) from error
