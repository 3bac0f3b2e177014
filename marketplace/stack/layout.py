"""Where the embedded stack keeps its things, and the settings that point the store's processes at them."""

import hashlib
import os
import re
import secrets
import stat
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput, Unavailable
from marketplace.config import previews, storage
from marketplace.gateway import connection

MAX_SOCKET_FOLDER_BYTES = 80  # the kernel allows a socket's path 107


@dataclass(frozen=True)
class Layout:
    home: Path
    sockets: Path

    @classmethod
    def prepare(cls) -> "Layout":
        home = folders.home()
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            (home / "logs").mkdir(mode=0o700, exist_ok=True)
            (home / "files").mkdir(mode=0o700, exist_ok=True)
            (home / "mail").mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise Unavailable(
                f"{home} cannot be used: {error.strerror}. Set AGENTSTORE_HOME to a folder of yours."
            ) from error
        return cls(home, _socket_folder(home))

    def open_sockets(self) -> None:
        """The services ask no password, so this folder's mode is what keeps other users out."""
        self.sockets.mkdir(mode=0o700, exist_ok=True)
        found = self.sockets.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
            raise Unavailable(f"{self.sockets} is not a private folder of yours. Remove it and try again.")

    @property
    def has_own_database(self) -> bool:
        return not os.environ.get("DATABASE_URL")

    @property
    def has_own_broker(self) -> bool:
        return not os.environ.get("REDIS_URL")

    @property
    def broker_socket(self) -> Path:
        return self.sockets / "valkey.sock"

    @property
    def database_url(self) -> str:
        return (
            os.environ.get("DATABASE_URL")
            or f"postgresql://agentstore@{quote(str(self.sockets), safe='')}:5432/agentstore"
        )

    @property
    def redis_url(self) -> str:
        return os.environ.get("REDIS_URL") or f"unix://{self.broker_socket}"

    def settings(self) -> dict[str, str]:
        if os.environ.get("AGENTSTORE_MODE", "") not in ("", "local", "production"):
            raise BadInput("AGENTSTORE_MODE must be local or production.")
        if not re.fullmatch(r"([1-9]\d{0,3})?", os.environ.get("AGENTSTORE_LEASE_S", ""), re.ASCII):
            raise BadInput("AGENTSTORE_LEASE_S must be a whole number of seconds, from 1 to 9999.")
        previews.wildcard_url()
        previews.idle_s()
        storage.chosen()
        connection.current()
        return {
            "DJANGO_SETTINGS_MODULE": "marketplace.config.settings",
            "AGENTSTORE_HOME": str(self.home),
            "AGENTSTORE_SECRET_KEY": os.environ.get("AGENTSTORE_SECRET_KEY") or self._secret_key(),
            "DATABASE_URL": self.database_url,
            "REDIS_URL": self.redis_url,
        }

    def _secret_key(self) -> str:
        path = self.home / "secret-key"
        with FileLock(self.home / "secret-key.lock", timeout=10):
            path.touch(mode=0o600)
            if not path.read_text():
                path.write_text(secrets.token_urlsafe(48))
        return path.read_text()


def _socket_folder(home: Path) -> Path:
    inside = home / "sockets"
    if len(bytes(inside)) <= MAX_SOCKET_FOLDER_BYTES and quote(bytes(inside)) == str(inside):
        return inside
    return Path("/tmp") / f"agentstore-{os.geteuid()}-{hashlib.sha256(bytes(home)).hexdigest()[:12]}"
