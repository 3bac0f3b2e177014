"""Delivered files, kept by content behind Django's storage API so that workers need share no disk."""

import asyncio
import io
import os
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage
from django.http import HttpResponse

from agents_runtime.core.events import FileRef
from agents_runtime.core.text import printable
from agents_runtime.workspace import folder
from agents_runtime.workspace.files import reference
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
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as partial:
            partial.writelines(content.chunks())
            partial.flush()
            os.fsync(partial.fileno())
        Path(partial.name).replace(path)
        return name


class StoredBlobs:
    async def put(self, digest: str, content: bytes) -> None:
        await asyncio.to_thread(_save, digest, content)

    async def get(self, digest: str) -> bytes:
        return await asyncio.to_thread(_read, digest)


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
