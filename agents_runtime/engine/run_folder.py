"""A run kept in a folder: its files at the top, and its journal and every version of them in .agentstore."""

import asyncio
import fcntl
import io
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import JOURNAL_FORMAT, CallReserved, CallSettled, Event, FileRef, RunEnded, TextWritten
from agents_runtime.core.journal import Entry, JournalLost
from agents_runtime.workspace.files import BadFile, clean_path, reference
from agents_runtime.workspace.folder import File, Folder


class RunFolder:
    """A Journal and Blobs."""

    def __init__(self, path: Path, on_event: Callable[[Event], None]) -> None:
        self._path = path
        self._private = path / ".agentstore"
        self._journal = self._private / "journal.jsonl"
        self._on_event = on_event

    @property
    def has_journal(self) -> bool:
        return self._journal.is_file()

    def of_hire(self, hire: str) -> "RunFolder":
        """For the journal of a team that this run hires."""
        return RunFolder(self._private / "hires" / Path(hire).name, self._on_event)

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            (self._private / "blobs").mkdir(parents=True, exist_ok=True)
            lock = (self._private / "lock").open("w")
        except OSError as error:
            raise BadInput(f"{self._path} cannot hold a run: {error.strerror}. Choose another folder.") from error
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise BadInput(f"Another run is using {self._path}. Wait for it, or choose another folder.") from error
            yield

    def entries(self) -> list[Entry]:
        return self._read(self._journal)

    def journals(self) -> list[list[Entry]]:
        """Those of the earlier runs in this folder, and then this run's."""
        numbered = itertools.takewhile(Path.exists, map(self._numbered, itertools.count(1)))
        return list(filter(None, map(self._read, [*numbered, self._journal])))

    def _numbered(self, number: int) -> Path:
        return self._private / f"journal.{number}.jsonl"

    def _read(self, journal: Path) -> list[Entry]:
        raw = journal.read_bytes() if journal.is_file() else b""
        *lines, _torn_by_a_crash = raw.split(b"\n")
        return [_parse(journal, line, number) for number, line in enumerate(lines, 1)]

    def start(self, entries: Iterable[Entry]) -> None:
        """Begins a journal. That of an earlier run is kept under a number."""
        if self.entries():
            names = map(self._numbered, itertools.count(1))
            next(name for name in names if not name.exists()).write_bytes(self._journal.read_bytes())
        self.rewrite(entries)

    def rewrite(self, entries: Iterable[Entry]) -> None:
        """Records what an open run goes on with: its cap, its checks, an answer."""
        with self._journal.with_suffix(".partial").open("wb") as fresh:
            fresh.writelines(map(_line, entries))
            fresh.flush()
            os.fsync(fresh.fileno())
        Path(fresh.name).replace(self._journal)

    async def load(self) -> list[Entry]:
        if self._journal.is_file():
            os.truncate(self._journal, self._journal.read_bytes().rfind(b"\n") + 1)
        return self.entries()

    async def append(self, entry: Entry) -> None:
        if not isinstance(entry.event, TextWritten):  # the whole reply follows, and nobody watches a file
            with _resumable(self._journal), self._journal.open("ab", buffering=0) as journal:
                _write_whole(journal, _line(entry))
                if isinstance(entry.event, CallReserved | CallSettled | RunEnded):
                    await asyncio.to_thread(os.fdatasync, journal.fileno())
        self._on_event(entry.event)

    async def put(self, digest: str, content: bytes) -> None:
        with _resumable(self._private):
            self._keep_blob(digest, content)

    def _keep_blob(self, digest: str, content: bytes) -> None:
        """It appears whole or not at all, so a full disk cannot spoil one that an earlier step relies on."""
        partial = self._private / "blobs" / f"{digest}.partial"
        try:
            partial.write_bytes(content)
            partial.replace(partial.with_suffix(""))
        finally:
            partial.unlink(missing_ok=True)

    async def get(self, digest: str) -> bytes:
        return (self._private / "blobs" / Path(digest).name).read_bytes()

    def keep(self, files: Mapping[str, bytes]) -> None:
        for content in files.values():
            self._keep_blob(reference(content).digest, content)

    def contents(self, files: Mapping[str, FileRef]) -> dict[str, bytes]:
        try:
            blobs = self._private / "blobs"
            return {clean_path(path): (blobs / Path(file.digest).name).read_bytes() for path, file in files.items()}
        except (BadFile, OSError) as error:
            raise BadInput(f"{self._private} is damaged: {error}") from error

    def withdraw(self, earlier: Mapping[str, FileRef], *, keeping: Mapping[str, FileRef]) -> None:
        """Removes the files that only an earlier delivery had, unless the user has changed them."""
        with Folder.open(self._path) as folder:
            for path in self.contents({path: file for path, file in earlier.items() if path not in keeping}):
                if (self._path / path).is_file() and not self._obstacle(self._path / path):
                    folder.remove(path)

    def deliver(self, files: Mapping[str, FileRef]) -> list[Path]:
        """Writes the final files. Anything of the user's that is in the way is moved aside; returns where to."""
        moved = []
        with Folder.open(self._path) as folder:
            for path, content in self.contents(files).items():
                if obstacle := self._obstacle(self._path / path):
                    moved.append(self._move_aside(obstacle))
                if not (
                    (self._path / path).is_file() and (self._path / path).read_bytes() == content
                ):  # keeps its mode
                    folder.write(path, File.of(content))
        return moved

    def _obstacle(self, target: Path) -> Path | None:
        parents = [self._path / parent for parent in reversed(target.relative_to(self._path).parents[:-1])]
        for parent in parents:
            if parent.is_symlink() or parent.is_file():
                return parent
        if target.is_symlink() or target.is_dir():
            return target
        is_theirs = target.is_file() and not (self._private / "blobs" / reference(target.read_bytes()).digest).exists()
        return target if is_theirs else None

    def _move_aside(self, path: Path) -> Path:
        places = (self._private / "replaced" / str(n) / path.relative_to(self._path) for n in itertools.count(1))
        place = next(place for place in places if not os.path.lexists(place))
        place.parent.mkdir(parents=True, exist_ok=True)
        return path.rename(place)


@contextmanager
def _resumable(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JournalLost(f"{place} cannot be written: {error.strerror}.") from error


def _write_whole(journal: io.FileIO, line: bytes) -> None:
    """Or not at all: half a line would spoil the next, if a parallel step found room for that."""
    length = journal.tell()
    try:
        while line:
            line = line[journal.write(line) :]
    except OSError:
        journal.truncate(length)
        raise


def _parse(journal: Path, line: bytes, number: int) -> Entry:
    try:
        if number == 1 and json.loads(line)["event"]["format"] > JOURNAL_FORMAT:
            raise BadInput(f"{journal} was written by a newer AgentStore. Upgrade to resume it.")
        return Entry.model_validate_json(line)
    except (ValueError, LookupError, TypeError) as error:
        remedy = "Delete it and the lines after it to resume from there, or choose another folder."
        raise BadInput(f"{journal}:{number}: this line is damaged. {remedy}") from error


def _line(entry: Entry) -> bytes:
    return entry.model_dump_json().encode() + b"\n"
