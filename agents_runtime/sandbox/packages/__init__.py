"""Third-party packages. The operator lists them; a delivery can only choose among them, by name."""

from collections.abc import Mapping

from agents_runtime.core.text import printable
from agents_runtime.sandbox.packages.ecosystems import NODE, PYTHON, Ecosystem, UnreadableManifest
from agents_runtime.sandbox.packages.installing import InstallFailed, installed

__all__ = ["ECOSYSTEMS", "NODE", "PYTHON", "InstallFailed", "installed", "mounts", "shortfall"]

ECOSYSTEMS = (PYTHON, NODE)
MAX_NAMES_SHOWN = 10
MAX_NAME_CHARS = 60


def mounts(files: Mapping[str, bytes]) -> tuple[str, ...]:
    """Installs the allowed packages that the files ask for, if they are not yet in the cache."""
    arguments: list[str] = []
    for ecosystem in ECOSYSTEMS:
        if not (allowed := ecosystem.allowed() if ecosystem.manifest in files else {}):
            continue
        try:
            asked = ecosystem.read(files[ecosystem.manifest])
        except UnreadableManifest:
            continue
        if specs := [spec for name, spec in allowed.items() if name in asked]:
            inside = ecosystem.mounted_at
            arguments += ["--dir", str(inside.parent), "--ro-bind", str(installed(ecosystem, specs)), str(inside)]
    return tuple(arguments)


def shortfall(files: Mapping[str, bytes]) -> str:
    """What the files ask for and do not get, to explain a command that failed."""
    found = (
        _shortfall(ecosystem, files[ecosystem.manifest]) for ecosystem in ECOSYSTEMS if ecosystem.manifest in files
    )
    return printable(" ".join(filter(None, found)))


def _shortfall(ecosystem: Ecosystem, manifest: bytes) -> str:
    allowed = ecosystem.allowed()
    try:
        refused = [name[:MAX_NAME_CHARS] for name in ecosystem.read(manifest) if name not in allowed]
    except UnreadableManifest as error:
        return f"{ecosystem.manifest} {error}, so none of its packages is installed."
    if not refused:
        return ""
    names = ", ".join(refused[:MAX_NAMES_SHOWN]) + (" and more" if len(refused) > MAX_NAMES_SHOWN else "")
    remedy = f"The allowed packages are: {', '.join(allowed)}" if allowed else "Use only the standard library"
    return f"{ecosystem.manifest} asks for what is not allowed here, and so is not installed: {names}. {remedy}."
