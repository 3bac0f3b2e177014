"""The files that an import was given. Importers can read these and nothing else."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable
from agents_runtime.importers import jsonc
from agents_runtime.importers.redaction import Redactor
from agents_runtime.importers.values import Value
from agents_runtime.language import document
from agents_runtime.workspace.archive import read_zip
from agents_runtime.workspace.project import unwanted_part

MAX_FILES = 200
MAX_TOTAL_BYTES = 2 * MIB
MAX_FOLDER_ENTRIES = 20_000
SUFFIXES = (".yaml", ".yml", ".json", ".jsonc")

# CrewAI spreads a team over files of fixed names, so naming one of them names them all.
_COMPANIONS = {
    "agents": ("tasks.y*ml",),
    "tasks": ("agents.y*ml",),
    "crew": ("agents/*.json", "agents/*.jsonc"),
}


class Sources:
    def __init__(self, files: Mapping[str, bytes], *, name: str = "") -> None:
        """`name` is what the files are called together, such as their folder's name."""
        if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_TOTAL_BYTES:
            raise _too_much()
        self.name = name
        self.paths = sorted(files)
        self._files = files
        self._values: dict[str, Value] = {}
        self._redactor = Redactor()
        self._parsed_chars = self._parsed_values = 0

    def named(self, *names: str) -> list[str]:
        return [path for path in self.paths if PurePosixPath(path).name.lower() in names]

    def with_keys(self, *keys: str, at_top: bool = False) -> list[str]:
        """The files that seem to have all of these keys. It is far quicker than parsing each."""
        before = r"(?<![^\r\n]{})" if at_top else r"""(?<![^\s"'{{,]{})"""
        patterns = [re.compile(key + before.format(key) + r"""["']?[ \t]*+:""") for key in keys]
        found = []
        for path in self.paths:
            with suppress(BadInput):
                text = self.text(path)
                if all(pattern.search(text) for pattern in patterns):
                    found.append(path)
        return found

    def text(self, path: str) -> str:
        return document.decode(self._files[path], source=path)

    def value(self, path: str) -> Value:
        if path not in self._values:
            text = self.text(path)
            parsed = document.parse(jsonc.without_comments(text), source=path)
            self._parsed_chars += parsed.chars
            self._parsed_values += len(parsed.lines)
            if self._parsed_chars > document.MAX_EXPANDED_CHARS or self._parsed_values > document.MAX_VALUES:
                raise BadInput(
                    f"The team's files hold more than {document.MAX_VALUES:,} values or "
                    f"{document.MAX_EXPANDED_CHARS:,} characters in all. Make them smaller."
                )
            self._redactor.learn(parsed.value)
            self._values[path] = Value.of(parsed, self._redactor)
        return self._values[path]

    def unread(self) -> Iterator[str]:
        """A line for each setting that no importer took up."""
        for value in self._values.values():
            yield from value.unread()
        if self._redactor.has_removed:
            yield "Left out: text that looked like a key or a password. It now reads [removed]."


def from_path(path: Path) -> Sources:
    """A file, a zip or a folder. Links inside a folder are not followed."""
    try:
        if path.is_dir():
            return Sources(_read_all(path, _walk(path)), name=path.resolve().name)
        if not path.is_file():
            raise BadInput(printable(f"{path} is not a file or a folder."))
        if path.suffix.lower() == ".zip":
            return from_uploads([(path.name, _read(path, MAX_TOTAL_BYTES))])
        companions = (each for pattern in _COMPANIONS.get(path.stem, ()) for each in path.parent.glob(pattern))
        files = _read_all(path.parent, (each for each in companions if _is_plain_file(each, path.parent)))
        name = path.resolve().parent.name if files else path.stem
        return Sources({**files, path.name: _read(path, document.MAX_SAVED_BYTES)}, name=name)
    except OSError as error:
        raise BadInput(printable(f"{error.filename or path}: cannot be read: {error.strerror}.")) from error


def from_uploads(uploads: Iterable[tuple[str, bytes]]) -> Sources:
    """Each is a file's name and its content. A zip stands for the files in it."""
    files: dict[str, bytes] = {}
    name, size_bytes = "", 0
    for at, (given, content) in enumerate(uploads):
        size_bytes += len(content)
        if at >= MAX_FILES or size_bytes > MAX_TOTAL_BYTES:
            raise _too_much()
        members = {given: content}
        if given.lower().endswith(".zip"):
            if name:
                raise BadInput("Give one zip at a time.")
            name = given[: -len(".zip")] or "zip"
            members = {path: each for path, each in read_zip(content).files.items() if path.lower().endswith(SUFFIXES)}
        if twice := files.keys() & members.keys():
            raise BadInput(printable(f"Two files are called {min(twice)[:200]}. Give one of them."))
        files |= members
    return Sources(files, name=name)


def _walk(folder: Path) -> Iterator[Path]:
    entries = 0
    for parent, folders, names in os.walk(folder):
        entries += len(folders) + len(names)
        if entries > MAX_FOLDER_ENTRIES:
            raise _too_much()
        folders[:] = [name for name in folders if not name.startswith(".") and not unwanted_part(name)]
        paths = (Path(parent, name) for name in names if name.lower().endswith(SUFFIXES) and not name.startswith("."))
        yield from (path for path in paths if _is_plain_file(path, folder))


def _is_plain_file(path: Path, folder: Path) -> bool:
    return path.is_file() and path.resolve() == folder.resolve() / path.relative_to(folder)


def _read_all(folder: Path, paths: Iterable[Path]) -> dict[str, bytes]:
    return {
        printable(path.relative_to(folder).as_posix()): _read(path, document.MAX_SAVED_BYTES)
        for path in islice(paths, MAX_FILES + 1)
    }


def _read(path: Path, max_bytes: int) -> bytes:
    with path.open("rb") as file:
        return file.read(max_bytes + 1)


def _too_much() -> BadInput:
    return BadInput(f"That is more than {MAX_FILES} files or {MAX_TOTAL_BYTES // MIB} MiB. Give only the team's files.")
