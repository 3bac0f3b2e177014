"""A buyer's secret: one header for one host."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.tools.addresses import HOST_NAME
from agents_runtime.tools.headers import SET_BY_THE_CLIENT, TOKEN
from agents_runtime.tools.scrubbing import MIN_SECRET_CHARS, core_of

DEFAULT_HEADER = "Authorization"
MAX_SECRETS = 50
MAX_VALUE_CHARS = 4_096
THIS_MACHINE = "command line"  # as an owner


@dataclass(frozen=True)
class Secret:
    host: str
    header: str
    value: str = field(repr=False)


# No complaint quotes what was typed, which may be the secret in the wrong box.


def read_host(typed: str) -> str:
    host = re.sub(r"^https?://|\.?/?$", "", typed.strip().lower())
    if not HOST_NAME.fullmatch(host):
        raise BadInput("Give one host's name, such as api.example.com, with no port, path or '*'.")
    return host


def read_header(typed: str) -> str:
    header = typed.strip().removesuffix(":")
    if not TOKEN.fullmatch(header) or header.lower() in SET_BY_THE_CLIENT:
        raise BadInput("Give the name of the header that carries the key, such as Authorization or X-Api-Key.")
    return header.title()


def read_value(typed: str) -> str:
    value = typed.strip()
    if not (value.isascii() and value.isprintable()):
        raise BadInput("The value must be one line of ASCII, as a header is. Copy it again.")
    if len(core_of(value)) < MIN_SECRET_CHARS or len(value) > MAX_VALUE_CHARS:
        raise BadInput(f"The key in the value must have from {MIN_SECRET_CHARS} to {MAX_VALUE_CHARS:,} characters.")
    return value


def seal(secret: Secret, *, owner: str) -> str:
    from agents_runtime.tools import keyring  # cryptography is slow to import

    return keyring.encrypt(json.dumps([owner, secret.host, secret.header, secret.value]))


def unseal(sealed: str, *, owner: str, host: str, header: str) -> Secret | None:
    """None if its key is lost, or if it was sealed for another owner, host or header."""
    from agents_runtime.tools import keyring

    *binding, value = json.loads(keyring.decrypt(sealed) or "[null]")
    return Secret(host, header, value) if binding == [owner, host, header] else None


def on_this_machine() -> list[Secret]:
    """Those of whoever uses the command line."""
    opened = []
    for (host, header), sealed in kept_here().items():
        if not (secret := unseal(sealed, owner=THIS_MACHINE, host=host, header=header)):
            raise BadInput(f"No key opens the secret for {host}. Set it again with `secrets set`, or delete it.")
        opened.append(secret)
    return opened


def local_path() -> Path:
    return folders.home() / "secrets.json"


def kept_here() -> dict[tuple[str, str], str]:
    """The command line's secrets, sealed, by host and header."""
    if not local_path().exists():
        return {}
    try:
        return {(host, header): str(sealed) for host, header, sealed in json.loads(local_path().read_bytes())}
    except (ValueError, TypeError) as error:
        raise BadInput(f"{local_path()} is damaged. Restore it, or remove it and set the secrets again.") from error


@contextmanager
def changing_here() -> Iterator[dict[tuple[str, str], str]]:
    from agents_runtime.tools import private_files

    with private_files.lock(local_path()):
        yield (kept := kept_here())
        private_files.write(local_path(), json.dumps([[*place, sealed] for place, sealed in sorted(kept.items())]))
