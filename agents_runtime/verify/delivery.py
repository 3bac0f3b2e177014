"""What is judged, and what a check concludes about it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Delivery:
    files: Files
    planned: Collection[str]
    before: Files  # the files that the run began with
    keep_old_tests: bool = True  # whether those of their tests that passed must still pass
    is_follow_up: bool = False  # to an earlier run, whose checks and tests say nothing of the new request

    def is_touched(self, path: str) -> bool:
        return self.files.get(path) != self.before.get(path)


@dataclass(frozen=True)
class Finding:
    """A check that finds nothing wrong has no finding."""

    text: str
    is_fault: bool = True  # otherwise it could not be checked, or is not the team's doing


def doubt(text: str) -> Finding:
    return Finding(text, is_fault=False)


def text_of(content: bytes) -> str:
    return content.decode(errors="replace")


def overlaid(files: Files, top: Files) -> dict[str, bytes]:
    """One name cannot be both a file and a folder, so whatever is in the way of `top` goes."""
    folders = {path.rsplit("/", depth)[0] for path in top for depth in range(1, path.count("/") + 1)}
    inside = tuple(f"{path}/" for path in top)
    return {
        path: content for path, content in files.items() if path not in folders and not path.startswith(inside)
    } | dict(top)
