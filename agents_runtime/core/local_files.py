from pathlib import Path

from agents_runtime.core.errors import BadInput


def read(path: Path, max_bytes: int, called: str) -> bytes:
    """At most so much of a file that the user has named."""
    try:
        if not path.is_file():
            raise BadInput(f"{called}: {path} is not a file.")
        with path.open("rb") as file:
            return file.read(max_bytes)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
