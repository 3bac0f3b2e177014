"""The host's Chromium as a sandbox sees it: its own folder, the libraries that it loads and a few fonts."""

import functools
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.sandbox import MIB, SandboxLimits
from agents_runtime.workspace.folder import Folder

REMEDY = "Install Debian's `chromium` package or Google Chrome, or set AGENTSTORE_CHROMIUM to the program."
SCREENSHOT = ".agentstore/screenshot.png"  # in a reserved folder, so that it is never taken for a delivered file
MAX_SCREENSHOT_BYTES = 4 * MIB
MAX_SCREENSHOT_SIDE = 4096

_INSIDE = "/opt/chromium"
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
_LIBRARY = re.compile(r"^\s*(\S+) => (/.+) \(0x", re.MULTILINE)
_NSS_MODULES = ("libsoftokn3.so", "libfreebl3.so", "libfreeblpriv3.so", "libnssckbi.so")  # opened, not linked
_FONTS = (
    *("Arial", "Arial:bold", "Times", "Times:bold", "monospace", "sans-serif"),
    *(":charset=4e2d", ":charset=1f3b2"),  # whichever have a Chinese character and an emoji
)


def find_chromium() -> str | None:
    chosen = os.environ.get("AGENTSTORE_CHROMIUM")
    names = [chosen] if chosen else ["chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def program() -> Path | None:
    """The browser itself. What is on PATH is usually a script that starts it, and a snap has nothing to mount."""
    if not (found := find_chromium()):
        return None
    launcher = Path(found).resolve()
    libraries = [launcher.parent.parent / lib / launcher.name for lib in ("lib", "lib64")]
    candidates = [launcher, *(folder / name for folder in (launcher.parent, *libraries) for name in _names(launcher))]
    return next(filter(_is_browser, candidates), None)


def mounts() -> tuple[str, ...]:
    """None where there is no Chromium: `browse` then says so."""
    found = program()
    return _mounts(found) if found else ()


def with_room(limits: SandboxLimits) -> SandboxLimits:
    """Adds what the browser itself takes."""
    return replace(
        limits,
        memory_bytes=limits.memory_bytes + 1024 * MIB,
        processes=limits.processes + 256,
        open_files=limits.open_files + 768,
    )


def screenshot(workspace: Folder) -> bytes | None:
    """Any code in the sandbox could have written the file, so it counts only if it is framed as a modest PNG."""
    image = workspace.read(SCREENSHOT, max_bytes=MAX_SCREENSHOT_BYTES)
    if not (image and image.startswith(_PNG_START) and image.endswith(_PNG_END)):
        return None
    sides = int.from_bytes(image[16:20]), int.from_bytes(image[20:24])
    return image if all(0 < side <= MAX_SCREENSHOT_SIDE for side in sides) else None


def _names(launcher: Path) -> tuple[str, ...]:
    return launcher.stem, "chromium", "chrome"


def _is_browser(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF" and path.with_name("icudtl.dat").exists()
    except OSError:
        return False


@functools.cache
def _mounts(browser: Path) -> tuple[str, ...]:
    libraries = _libraries(browser)
    if nss := libraries.get("libnss3.so"):
        modules = [folder / name for folder in (nss.parent, nss.parent / "nss") for name in _NSS_MODULES]
        for module in filter(Path.exists, modules):
            libraries |= {module.name: module, **_libraries(module)}
    sources = {
        "app": browser.parent,
        "fonts.conf": Path(__file__).with_name("fonts.conf"),
        **{f"lib/{name}": path for name, path in libraries.items()},
        **{f"fonts/{font.name}": font for font in _fonts()},
    }
    arguments = [part for folder in ("", "/lib", "/fonts") for part in ("--dir", _INSIDE + folder)]
    for inside, source in sources.items():
        arguments += ["--ro-bind", str(source), f"{_INSIDE}/{inside}"]
    return (*arguments, "--symlink", f"app/{browser.name}", f"{_INSIDE}/chromium")


def _libraries(binary: Path) -> dict[str, Path]:
    return {Path(name).name: Path(path) for name, path in _LIBRARY.findall(_ask("ldd", str(binary)))}


def _fonts() -> set[Path]:
    return {Path(found) for pattern in _FONTS if (found := _ask("fc-match", "--format=%{file}", pattern))}


def _ask(*argv: str) -> str:
    try:
        return subprocess.run(argv, capture_output=True, text=True, timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise Unavailable(f"Chromium needs `ldd` and fontconfig's `fc-match` to enter a sandbox: {error}") from error
