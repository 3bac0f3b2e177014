"""What a sandbox is made of: bubblewrap, and a read-only set of tools that is not the store's own environment."""

import functools
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from agents_runtime import programs
from agents_runtime.core.errors import Unavailable
from agents_runtime.sandbox import seccomp

BUBBLEWRAP = programs.Bundle("bubblewrap", ("bubblewrap 0.11.*",))
TOOLS = programs.Bundle(
    "sandbox-tools",
    (
        *("python 3.12.*", "pytest 9.*", "pyflakes", "nodejs 22.*", "eslint 9.*", "libseccomp"),
        *("bash", "coreutils", "diffutils", "findutils", "gawk", "grep", "gzip", "sed", "tar", "which"),
    ),
    mounted_at="/usr",
    aliases=(("sh", "bash"),),
)
# A Python of the kit's own, so that these libraries are not among those that generated code can import.
READERS = programs.Bundle(
    "sandbox-readers", ("python 3.12.*", "bandit 1.*", "pypdf 6.*", "cryptography"), mounted_at="/opt/readers"
)
# conda-forge's programs bring every library but the C library, so these are all that a sandbox sees of the host.
_C_LIBRARY = ("libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1", "libresolv.so.2")
_KIT = Path(__file__).with_name("kit")
_LOADERS = ("/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1")


@dataclass(frozen=True)
class Toolchain:
    bwrap: Path
    mounts: tuple[str, ...]
    seccomp_filter: bytes


@functools.cache
def load() -> Toolchain:
    """Installs what is missing, which may take a minute the first time."""
    if sys.platform != "linux":
        raise Unavailable("The sandbox needs Linux. On macOS or Windows, use a Linux virtual machine or WSL 2.")
    tools = programs.install(TOOLS)
    mounts = ["--ro-bind", str(tools), "/usr", "--symlink", "usr/bin", "/bin", "--ro-bind", str(_KIT), "/opt/kit"]
    mounts += ["--ro-bind", str(programs.install(READERS)), "/opt/readers"]
    for library in _host_c_library():
        inside = Path(str(library).removeprefix("/usr"))
        mounts += ["--dir", str(inside.parent), "--ro-bind-try", str(library), str(inside)]
    return Toolchain(_bubblewrap(), tuple(mounts), seccomp.compile_filter(tools / "lib" / "libseccomp.so.2"))


def _bubblewrap() -> Path:
    # The system's own comes first: where AppArmor restricts user namespaces, it is the one with a profile.
    found = programs.find("bwrap", BUBBLEWRAP)
    usage = subprocess.run([found, "--help"], capture_output=True, text=True, timeout=10, check=False).stdout
    too_old = "--size" not in usage
    return programs.install(BUBBLEWRAP) / "bin" / "bwrap" if too_old else found


def _host_c_library() -> list[Path]:
    mapped = (Path(line.split()[-1]) for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines())
    folder = next((path.parent for path in mapped if path.name.startswith(("libc.so.6", "libc-2."))), None)
    if folder is None:
        raise Unavailable("The sandbox's tools need glibc, which this system lacks. Use Debian, Ubuntu or Fedora.")
    return [*(folder / name for name in _C_LIBRARY), *map(Path, _LOADERS)]
