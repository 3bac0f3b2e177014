"""The keys that secrets are encrypted with, newest first: AGENTSTORE_VAULT_KEY, or else a file in the data folder."""

import base64
import hashlib
import os
import secrets
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from agents_runtime.core import folders
from agents_runtime.core.errors import Unavailable
from agents_runtime.tools import private_files

SETTING = "AGENTSTORE_VAULT_KEY"
MIN_KEY_CHARS = 32


def path() -> Path:
    return folders.home() / "vault-key"


def source() -> str:
    return SETTING if _set_keys() else str(path())


def keys() -> list[str]:
    listed = _set_keys()
    if not listed and path().exists():
        listed = path().read_text(encoding="utf-8-sig", errors="replace").split()
    if any(len(key) < MIN_KEY_CHARS for key in listed):
        raise Unavailable(f"Each key in {source()} must be {MIN_KEY_CHARS} or more random characters.")
    return listed


def encrypt(text: str) -> str:
    if not keys():
        add_key()
    return _cipher().encrypt(text.encode()).decode()


def decrypt(token: str) -> str | None:
    """None if no key opens it."""
    try:
        return _cipher().decrypt(token.encode()).decode() if keys() else None
    except InvalidToken:
        return None


def add_key() -> None:
    """Does nothing when the operator sets the keys. The old ones stay, since backups need them."""
    if _set_keys():
        return
    with private_files.lock(path()):
        private_files.write(path(), "".join(f"{key}\n" for key in (secrets.token_urlsafe(32), *keys())))


def _set_keys() -> list[str]:
    return os.environ.get(SETTING, "").replace(",", " ").split()


def _cipher() -> MultiFernet:
    return MultiFernet([Fernet(base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(key)).digest())) for key in keys()])
