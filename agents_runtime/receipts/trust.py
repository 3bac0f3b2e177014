"""Which stores' keys a reader believes. Anybody can sign anything, so a receipt's own word counts for nothing."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import MIB
from agents_runtime.receipts.download import read_file
from agents_runtime.receipts.signatures import DID_PATTERN
from agents_runtime.tools import private_files

WELL_KNOWN = ".well-known/agentstore-keys.json"
MAX_FILE_BYTES = MIB


def path() -> Path:
    return folders.home() / "trusted-signers"


def pinned(given: Iterable[str]) -> dict[str, str]:
    """Each key, and where it was pinned. Those that are given take the place of this machine's list."""
    return {did: "--signer" for each in given for did in _named_by(each)} or dict.fromkeys(_listed(), str(path()))


def remember(did: str) -> None:
    """A store does this for its own keys, so the machine that it runs on needs no --signer."""
    with private_files.lock(path()), path().open("a", encoding="utf-8") as file:
        file.write(f"{did}\n")


def _listed() -> list[str]:
    text = read_file(path(), MAX_FILE_BYTES).decode("utf-8-sig", "replace") if path().exists() else ""
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return [_did(line, f"A line of {path()}") for line in lines if line]


def _named_by(given: str) -> list[str]:
    if given.strip().startswith("did:"):
        return [_did(given.strip(), "--signer")]
    try:
        dids = [str(key["id"]) for key in json.loads(read_file(Path(given), MAX_FILE_BYTES))["keys"]]
    except (BadInput, ValueError, LookupError, TypeError, RecursionError):
        dids = []
    if not dids:
        raise BadInput(f"--signer takes a did:key, or a saved copy of the store's /{WELL_KNOWN}. {given!r} is neither.")
    return [_did(did, f"A key in {given}") for did in dids]


def _did(text: str, source: str) -> str:
    if not re.fullmatch(DID_PATTERN, text):
        raise BadInput(f"{source} is not an Ed25519 did:key, which is did:key:z6Mk and 44 more characters.")
    return text
