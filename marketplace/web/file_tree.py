"""Paths as the rows of a tree. They are flat, because a path may be too deep for a template to recurse."""

from collections.abc import Iterable
from dataclasses import dataclass

MAX_INDENT = 6


@dataclass(frozen=True)
class Row:
    name: str
    depth: int
    path: str = ""  # empty for a folder


def rows(paths: Iterable[str]) -> list[Row]:
    tree: list[Row] = []
    seen: set[tuple[str, ...]] = set()
    for path in sorted(paths, key=_folders_first):
        *folders, name = path.split("/")
        for depth, folder in enumerate(folders):
            if (place := tuple(folders[: depth + 1])) not in seen:
                seen.add(place)
                tree.append(Row(folder, min(depth, MAX_INDENT)))
        tree.append(Row(name, min(len(folders), MAX_INDENT), path))
    return tree


def _folders_first(path: str) -> list[tuple[bool, str, str]]:
    parts = path.split("/")
    return [(depth == len(parts), part.casefold(), part) for depth, part in enumerate(parts, 1)]
