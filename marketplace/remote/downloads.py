"""A run's files, saved on this machine. Nothing of the user's is replaced unless they say so."""

import io
import os
import zipfile
from pathlib import Path

from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.workspace import archive
from agents_runtime.workspace.files import MAX_FILES, MAX_TOTAL_BYTES, BadFile, clean_path
from agents_runtime.workspace.folder import File, Folder
from marketplace.remote.client import Store


def require_empty(out: Path) -> None:
    """Before a launch, so that no money is spent on files that could not be saved."""
    if os.path.lexists(out) and not (out.is_dir() and not any(out.iterdir())):
        raise BadInput(f"{out} is not an empty folder. Choose another.")


def save(store: Store, run_id: str, out: Path, *, force: bool = False) -> list[str]:
    """Returns the paths that were written."""
    is_zip = out.suffix.lower() == ".zip" and not out.is_dir()
    if is_zip:
        place, files = out.parent, {out.name: store.fetch("GET", f"runs/{run_id}/archive/signed").content}
    else:
        place, files = out, _unpacked(store.fetch("GET", f"runs/{run_id}/archive").content)
    in_the_way = [path for path, content in files.items() if _differs(place / path, content)]
    if in_the_way and not force:
        raise BadInput(
            f"Nothing was saved, since {place / in_the_way[0]} differs. Add --force, or choose another place."
        )
    place.mkdir(parents=True, exist_ok=True)
    with Folder.open(place) as folder:
        for path, content in files.items():
            folder.write(path, File.of(content))
    return list(files)


def _differs(path: Path, content: bytes) -> bool:
    return os.path.lexists(path) and (path.is_symlink() or not path.is_file() or path.read_bytes() != content)


def _unpacked(packed: bytes) -> dict[str, bytes]:
    """A store is not trusted to name paths."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as opened:
            members = opened.infolist()
            if len(members) > MAX_FILES or sum(each.file_size for each in members) > MAX_TOTAL_BYTES:
                raise BadFile("It holds more than a run can.")
            return {clean_path(each.filename): opened.read(each) for each in members}
    except (BadFile, *archive.DAMAGE) as error:
        raise Unavailable(f"The store's archive cannot be used. {error}") from error
