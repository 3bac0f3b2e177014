"""A buyer's zip or PDF, read once and kept as files, so that a launch which is refused need not send it again."""

import hashlib
from datetime import timedelta

from django.db.models.functions import Now

from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable
from agents_runtime.workspace.archive import MAX_ZIP_BYTES, read_zip
from agents_runtime.workspace.files import MAX_FILES, MAX_TOTAL_BYTES
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.runs import files
from marketplace.runs.models import Upload

MAX_UPLOADS_A_DAY = 50
MAX_NAME_CHARS = 100
LIMITS = f"Up to {MAX_ZIP_BYTES // MIB} MiB zipped, {MAX_TOTAL_BYTES // MIB} MiB unpacked and {MAX_FILES} files."


def save(*, user: User, data: bytes, name: str = "") -> Upload:
    """The same zip again is the same upload."""
    digest = hashlib.sha256(data).hexdigest()
    if earlier := user.uploads.filter(digest=digest).first():
        return earlier
    if user.uploads.filter(created_at__gt=Now() - timedelta(days=1)).count() >= MAX_UPLOADS_A_DAY:
        raise refusals.Conflict(f"An account uploads at most {MAX_UPLOADS_A_DAY} files a day. Try again tomorrow.")
    with refusals.about("zip"):
        project = read_zip(data, name)
    manifest = {path: file.model_dump() for path, file in files.keep(project.files).items()}
    found = {"name": printable(name)[:MAX_NAME_CHARS], "files": manifest, "note": project.note}
    return Upload.objects.get_or_create(owner=user, digest=digest, defaults=found)[0]
