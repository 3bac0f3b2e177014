"""The hash chain over a run's events, and the file from which a buyer recomputes it.

Each line has a salt of its own. So a line that its reader may not see can be replaced by its digest, which leaves the
chain as it was and confirms no guess.
"""

import hashlib
import hmac
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agents_runtime.receipts.statement import Chain

SALT_CHARS = 32

_CONCEALED = re.compile(rb'\{"digest":"([0-9a-f]{64})"\}')


def salted(secret: bytes, name: str, value: Mapping[str, Any], *, number: int = 0) -> bytes:
    """One line of ASCII. Stored receipts depend on its every byte."""
    salt = hmac.new(secret, f"{name}:{number}".encode(), "sha256").hexdigest()[:SALT_CHARS]
    return json.dumps({"salt": salt, name: value}, separators=(",", ":")).encode()


def digest_of(line: bytes) -> str:
    return found[1].decode() if (found := _CONCEALED.fullmatch(line)) else hashlib.sha256(line).hexdigest()


def concealed(line: bytes) -> bytes:
    return b'{"digest":"%s"}' % digest_of(line).encode()


def is_concealed(line: bytes) -> bool:
    return bool(_CONCEALED.fullmatch(line))


def over(lines: Iterable[bytes]) -> Chain:
    head, entries = bytes(32), 0
    for line in lines:
        head, entries = hashlib.sha256(head + bytes.fromhex(digest_of(line))).digest(), entries + 1
    return Chain(entries=entries, head=head.hex())


def lines_of(content: bytes) -> Iterator[bytes]:
    """Line ends are not hashed, since Git and Windows change them."""
    return (line.rstrip(b"\r\n") for line in io.BytesIO(content))
