"""One zip with all that a store has: its database, its files, and its data folder's keys and settings."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from psycopg import conninfo

from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.folders import home
from agents_runtime.workspace.archive import DAMAGE
from agents_runtime.workspace.files import BadFile, clean_path
from marketplace.runs import files
from marketplace.stack import postgres

FORMAT = 1
LONGEST_S = 24 * 3600  # of a dump, or of loading one
_MANIFEST, _DUMP, _FILES = "agentstore-backup.json", "database.dump", "files/"
_SETTINGS = ("vault-key", "secret-key", "models.yaml", "tools.yaml")
_FAKE_STRIPE = "fake-stripe.sqlite"


def make(path: Path) -> int:
    """The store may be running. A file is kept before any entry names it, so the dump goes first. Counts the files."""
    if os.path.lexists(path):
        raise BadInput(f"{path} is already there. Choose another name.")
    if not connection.introspection.table_names():
        raise BadInput(f"There is no store to back up. Check AGENTSTORE_HOME ({home()}) and DATABASE_URL.")
    with tempfile.TemporaryDirectory(dir=path.parent, suffix=".partial") as scratch:
        dump, whole = Path(scratch, _DUMP), Path(scratch, "backup.zip")
        _postgres("pg_dump", "--format=custom", f"--file={dump}")
        whole.touch(mode=0o600)
        with zipfile.ZipFile(whole, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as backup:
            backup.writestr(_MANIFEST, json.dumps({"format": FORMAT}))
            backup.write(dump, _DUMP, zipfile.ZIP_STORED)
            for name in filter(lambda name: (home() / name).exists(), _SETTINGS):
                backup.write(home() / name, name)
            if (home() / _FAKE_STRIPE).exists():
                with closing(sqlite3.connect(home() / _FAKE_STRIPE)) as books:
                    backup.writestr(_FAKE_STRIPE, books.serialize())
            count = sum(_add(backup, name) for name in files.names_in(default_storage))
        with whole.open("rb") as written:
            os.fsync(written.fileno())
        whole.rename(path)
    return count


def restore(path: Path) -> int:
    """The database goes last, in one transaction, so an attempt that fails can be made again. Counts the files."""
    with _opened(path) as backup, tempfile.TemporaryDirectory(dir=home()) as scratch:
        if connection.introspection.table_names():
            raise BadInput("This store already has data. Restore into a new AGENTSTORE_HOME, or an empty database.")
        kept = [name.removeprefix(_FILES) for name in backup.namelist() if name.startswith(_FILES)]
        files.move_to_the_bucket()
        for name in kept:
            default_storage.save(name, ContentFile(backup.read(_FILES + name)))
        for name in set(backup.namelist()) & {*_SETTINGS, _FAKE_STRIPE}:
            _put_back(home() / name, backup.read(name))
        with backup.open(_DUMP) as packed, Path(scratch, _DUMP).open("wb") as dump:
            shutil.copyfileobj(packed, dump)
        _postgres("pg_restore", "--single-transaction", "--no-owner", "--no-acl", "--no-comments", dump.name)
    return len(kept)


def _add(backup: zipfile.ZipFile, name: str) -> bool:
    try:
        with default_storage.open(name) as stored:
            backup.writestr(_FILES + name, stored.read())
    except FileNotFoundError:  # it was erased a moment ago
        return False
    return True


def _put_back(path: Path, content: bytes) -> None:
    """What was there is kept beside it."""
    if path.exists() and path.read_bytes() != content:
        path.rename(path.with_name(f"{path.name}.before-restore"))
    path.touch(mode=0o600)
    path.write_bytes(content)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        backup = zipfile.ZipFile(path)
        is_newer = json.loads(backup.read(_MANIFEST))["format"] > FORMAT
        for name in backup.namelist():
            clean_path(name)
        if damaged := backup.testzip():
            raise BadFile(f"{damaged} is damaged")
        backup.getinfo(_DUMP)
    except (*DAMAGE, BadFile, OSError, LookupError, TypeError, ValueError) as error:
        raise BadInput(f"{path} is not a whole backup, and nothing was changed: {error}") from error
    with backup:
        if is_newer:
            raise BadInput(f"{path} was made by a newer AgentStore. Upgrade to restore it.")
        yield backup


def _postgres(program: str, *arguments: str) -> None:
    """The password goes in the environment, where other users cannot see it."""
    where = conninfo.conninfo_to_dict(os.environ["DATABASE_URL"])
    secret = {"PGPASSWORD": str(where.pop("password", ""))}
    argv = [str(postgres.installed() / "bin" / program), f"--dbname={conninfo.make_conninfo('', **where)}", *arguments]
    done = subprocess.run(argv, env=os.environ | secret, capture_output=True, text=True, timeout=LONGEST_S, check=False)
    if done.returncode != 0:
        raise Unavailable(f"{program} failed: {done.stderr.strip()[-1500:]}")
