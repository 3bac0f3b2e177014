"""Delivered files, kept by content behind Django's storage API so that workers need share no disk."""

import asyncio
import io
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, Storage, default_storage, storages
from django.http import HttpResponse

from agents_runtime.core.events import FileRef
from agents_runtime.core.journal import JournalLost
from agents_runtime.core.text import printable
from agents_runtime.workspace import folder
from agents_runtime.workspace.files import reference
from marketplace.config.storage import in_the_folder
from marketplace.refusals import NotFound
from marketplace.runs import queries, withholding
from marketplace.runs.models import Run


class AtomicStorage(FileSystemStorage):
    """A file appears whole or not at all, so its presence can be trusted after a crash."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: "File[Any]") -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(dir=path.parent, suffix=".partial")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)  # or it would keep a full disk full
        return name


class StoredBlobs:
    async def put(self, digest: str, content: bytes) -> None:
        with _resumed_after_an_outage():
            await asyncio.to_thread(_save, digest, content)

    async def get(self, digest: str) -> bytes:
        with _resumed_after_an_outage():
            return await asyncio.to_thread(_read, digest)


@contextmanager
def _resumed_after_an_outage() -> Iterator[None]:
    try:
        yield
    except ConnectionError as error:
        raise JournalLost(f"Its files cannot be kept or read: {error.strerror}.") from error


def names_in(storage: Storage, below: str = "") -> Iterator[str]:
    """Of every whole file."""
    with suppress(FileNotFoundError):
        folders, names = storage.listdir(below)
        yield from (below + name for name in names if not name.endswith(".partial"))
        for each in folders:
            yield from names_in(storage, f"{below}{each}/")


def move_to_the_bucket() -> None:
    """If there is one. What the data folder holds goes there, each file being deleted only once it has arrived."""
    if make := getattr(default_storage, "make", None):
        make()
        own = storages.create_storage(in_the_folder())
        for name in list(names_in(own)):
            with own.open(name) as content:
                default_storage.save(name, content)
            own.delete(name)


def read(file: FileRef) -> bytes:
    return _read(file.digest)


def keep(files: Mapping[str, bytes]) -> dict[str, FileRef]:
    references = {path: reference(content) for path, content in files.items()}
    for path, file in references.items():
        _save(file.digest, files[path])
    return references


def one(run: Run, path: str) -> bytes:
    withholding.require_revealed(run)
    if (file := queries.files(run).get(path)) is None:
        raise NotFound(f"This run has no file {printable(path)[:200]!r}.")
    return read(file)


def download(run: Run) -> HttpResponse:
    """The run's files as a zip."""
    withholding.require_revealed(run)
    return zipped(run, ((path, read(file)) for path, file in queries.files(run).items()))


def zipped(run: Run, members: Iterable[tuple[str, bytes]], *, suffix: str = "") -> HttpResponse:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zip_file:
        for path, content in members:
            member = zipfile.ZipInfo(path, run.created_at.timetuple()[:6])
            member.external_attr = mode_of(content) << 16
            zip_file.writestr(member, content, zipfile.ZIP_DEFLATED)
    disposition = f'attachment; filename="{run.version.listing.name}-{run.pk.hex[:8]}{suffix}.zip"'
    return HttpResponse(packed.getvalue(), content_type="application/zip", headers={"Content-Disposition": disposition})


def mode_of(content: bytes) -> int:
    return 0o100755 if folder.File.of(content).executable else 0o100644


def _read(digest: str) -> bytes:
    with default_storage.open(stored_as(digest)) as stored:
        return bytes(stored.read())


def _save(digest: str, content: bytes) -> None:
    if not default_storage.exists(stored_as(digest)):
        default_storage.save(stored_as(digest), ContentFile(content))


def stored_as(digest: str) -> str:
    return f"blobs/{digest[:2]}/{digest}"
