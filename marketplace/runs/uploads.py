"""A buyer's zip, PDF or input file, read once and kept, so that a launch which is refused need not send it again."""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.db.models.functions import Now

from agents_runtime.core.events import FileRef
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable
from agents_runtime.template import input_files
from agents_runtime.workspace.archive import MAX_ZIP_BYTES, read_zip
from agents_runtime.workspace.files import MAX_FILES, MAX_TOTAL_BYTES, Workspace, reference
from agents_runtime.workspace.project import Project
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.runs import files
from marketplace.runs.models import Upload

MAX_UPLOADS_A_DAY = 50
MAX_NAME_CHARS = 100
LIMITS = f"Up to {MAX_ZIP_BYTES // MIB} MiB zipped, {MAX_TOTAL_BYTES // MIB} MiB unpacked and {MAX_FILES} files."


def save(*, user: User, data: bytes, name: str = "") -> Upload:
    """The same zip again is the same upload."""

    def unpack() -> Project:
        with refusals.about("zip"):
            return read_zip(data, name)

    return _keep(user, hashlib.sha256(data).hexdigest(), name, unpack)


def save_file(*, user: User, data: bytes, name: str) -> Upload:
    """One file of any kind, for a file input. A zip is not unpacked."""
    with refusals.about("file"):
        name, content = input_files.plain_name(name), input_files.as_utf8(data, name=name)
    if not content or max(len(data), len(content)) > MAX_TOTAL_BYTES:
        cause = f"larger than {MAX_TOTAL_BYTES // MIB} MiB" if content else "empty"
        raise refusals.Refusal(f"The file is {cause}. Choose another.", field="file")
    return _keep(user, _key(name, reference(content).digest), name, lambda: Project(Workspace({name: content})))


def kept_file(*, user: User, name: str, digest: str) -> FileRef | None:
    """One that `save_file` kept for this user."""
    upload = user.uploads.filter(digest=_key(name, digest)).first()
    return upload.manifest.get(name) if upload else None


def as_input(*, user: User, upload_id: UUID, name: str) -> tuple[str, FileRef]:
    """The value of the input `name`, and the file to put at that path. Raises Upload.DoesNotExist."""
    manifest = user.uploads.get(pk=upload_id).manifest
    if len(manifest) != 1:
        raise refusals.Refusal(f"{name[:80]} takes one file, and that upload has {len(manifest)}.", field="inputs")
    [(path, file)] = manifest.items()
    return input_files.path_for(name, path), file


def _key(name: str, digest: str) -> str:
    """Never that of a zip which is to be unpacked, nor of the same content under another name."""
    return hashlib.sha256(json.dumps([name, digest]).encode()).hexdigest()


def _keep(user: User, digest: str, name: str, read: Callable[[], Project]) -> Upload:
    if earlier := user.uploads.filter(digest=digest).first():
        return earlier
    if user.uploads.filter(created_at__gt=Now() - timedelta(days=1)).count() >= MAX_UPLOADS_A_DAY:
        raise refusals.Conflict(f"An account uploads at most {MAX_UPLOADS_A_DAY} files a day. Try again tomorrow.")
    project = read()
    manifest = {path: file.model_dump() for path, file in files.keep(project.files).items()}
    found = {"name": printable(name)[:MAX_NAME_CHARS], "files": manifest, "note": project.note}
    return Upload.objects.get_or_create(owner=user, digest=digest, defaults=found)[0]
