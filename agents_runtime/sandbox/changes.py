"""What a command did to its copy of the files, read back as untrusted."""

from collections.abc import Mapping
from dataclasses import replace

from agents_runtime.core.sandbox import CommandResult, SandboxLimits
from agents_runtime.workspace.files import BadFile, Changes, Workspace, clean_path
from agents_runtime.workspace.folder import Folder

CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", "node_modules"}
MAX_NAMES_SHOWN = 5


def added_to(result: CommandResult, before: Mapping[str, bytes], after: Folder, limits: SandboxLimits) -> CommandResult:
    try:
        changes = _differences(before, after, limits)
        if result.exceeded:  # it may have been half way through writing one
            return _noted(result, "Its files were not kept, since it did not finish.") if changes else result
        misnamed = [path for path in changes if not _is_plain(path)]
        kept = {path: content for path, content in changes.items() if _is_plain(path)}
        Workspace(before).apply(kept)
    except (BadFile, OSError) as error:
        return _noted(replace(result, exceeded=result.exceeded or "files"), f"Its files were not kept. {error}")
    if misnamed:
        names = ", ".join(repr(path[:60]) for path in misnamed[:MAX_NAMES_SHOWN])
        result = _noted(result, f"Not kept, since a file cannot have such a name: {names}.")
    return replace(result, changes=kept)


def _differences(before: Mapping[str, bytes], folder: Folder, limits: SandboxLimits) -> Changes:
    """Removals come first, since they may make room for the rest."""
    after = folder.read_all(max_bytes=limits.disk_bytes, max_files=limits.files)
    removed = dict.fromkeys(path for path in before if path not in after)
    written = {path: file.content for path, file in after.items() if file.content != before.get(path)}
    return {
        path: content for path, content in {**removed, **written}.items() if CACHES.isdisjoint(path.split("/")[:-1])
    }


def _is_plain(path: str) -> bool:
    try:
        return clean_path(path) == path
    except BadFile:
        return False


def _noted(result: CommandResult, note: str) -> CommandResult:
    return replace(result, note=f"{result.note} {note}".strip())
