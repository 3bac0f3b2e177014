"""Moves files between memory and a folder that generated code may have touched, following no link."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agents_runtime.workspace.files import RESERVED_FOLDERS, BadFile

MAX_DEPTH = 100
_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


@dataclass(frozen=True)
class File:
    content: bytes
    executable: bool = False

    @classmethod
    def of(cls, content: bytes) -> "File":
        """A run's files have no modes, so a script is known by its first line."""
        return cls(content, executable=content.startswith(b"#!"))


class Folder:
    """A folder held by descriptor, so that no path is ever resolved through a symbolic link."""

    def __init__(self, descriptor: int, *, owner: int | None = None) -> None:
        self._descriptor = descriptor
        self._owner = owner

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator["Folder"]:
        with _opened(path.resolve(), _FOLDER) as descriptor:
            yield cls(descriptor)

    def read_all(self, *, max_bytes: int, max_files: int) -> dict[str, File]:
        """Reads the regular files, leaving out links, devices, pipes and the reserved folders."""
        files: dict[str, File] = {}
        total_bytes = 0
        for path, parent, name, status in _walk(self._descriptor, ""):
            total_bytes += status.st_size
            if total_bytes > max_bytes or len(files) >= max_files:
                raise BadFile(f"The folder holds more than {max_bytes:,} bytes or {max_files:,} files.")
            with _opened(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, parent) as descriptor:
                content = os.fdopen(descriptor, "rb", closefd=False).read(status.st_size)
            files[path] = File(content, executable=bool(status.st_mode & stat.S_IXUSR))
        return files

    def read(self, path: str, *, max_bytes: int) -> bytes | None:
        """None unless it is a regular file of at most that size."""
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with suppress(OSError), self._parent_of(path) as (parent, name), _opened(name, flags, parent) as descriptor:
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode) and status.st_size <= max_bytes:
                return os.fdopen(descriptor, "rb", closefd=False).read(status.st_size)
        return None

    def write(self, path: str, file: File) -> None:
        """Replaces whatever has that name, a link included, with a new file."""
        with self._parent_of(path) as (parent, name):
            partial = f".agentstore-{os.getpid()}.partial"
            flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW
            with os.fdopen(os.open(partial, flags, 0o777 if file.executable else 0o666, dir_fd=parent), "wb") as sink:
                sink.write(file.content)
                self._hand_over(sink.fileno())
            try:
                os.replace(partial, name, src_dir_fd=parent, dst_dir_fd=parent)
            except OSError:
                os.unlink(partial, dir_fd=parent)
                raise

    def remove(self, path: str) -> None:
        with self._parent_of(path) as (parent, name), suppress(FileNotFoundError):
            os.unlink(name, dir_fd=parent)

    @contextmanager
    def _parent_of(self, path: str) -> Iterator[tuple[int, str]]:
        *parents, name = path.split("/")
        descriptor = os.dup(self._descriptor)
        try:
            for part in parents:
                with suppress(FileExistsError):
                    os.mkdir(part, dir_fd=descriptor)
                descriptor, above = os.open(part, _FOLDER, dir_fd=descriptor), descriptor
                os.close(above)
                self._hand_over(descriptor)
            yield descriptor, name
        finally:
            os.close(descriptor)

    def _hand_over(self, descriptor: int) -> None:
        if self._owner is not None:
            os.fchown(descriptor, self._owner, self._owner)


def _walk(parent: int, prefix: str) -> Iterator[tuple[str, int, str, os.stat_result]]:
    if prefix.count("/") > MAX_DEPTH:
        raise BadFile(f"Folders are nested more than {MAX_DEPTH} deep.")
    for name in sorted(os.listdir(parent)):
        if name.lower() in RESERVED_FOLDERS:
            continue
        status = os.stat(name, dir_fd=parent, follow_symlinks=False)
        if stat.S_ISREG(status.st_mode):
            yield prefix + name, parent, name, status
        elif stat.S_ISDIR(status.st_mode):
            with _opened(name, _FOLDER, parent) as child:
                yield from _walk(child, f"{prefix}{name}/")


@contextmanager
def _opened(name: str | Path, flags: int, parent: int | None = None) -> Iterator[int]:
    descriptor = os.open(name, flags, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
