"""Starts a program so that it cannot outlive its parent, even one that is killed outright.

Run as a script, this is the go-between: PARENT_PID SIGNAL (as-is|not-root) PROGRAM...
"""

import ctypes
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_CLONE_NEWUSER = 0x10000000
_APPARENT_USER = 65534  # nobody: it has to be a user that the system can name


def tethered(
    argv: Sequence[str | Path], *, on_orphaned: signal.Signals = signal.SIGKILL, not_root: bool = False
) -> list[str]:
    """The command line to start, from the main thread: the signal is sent when the starting thread ends.

    `not_root` is for programs that refuse to run as root. They get a user namespace in which they are not, so they
    lose root's privileges but can still use a data folder in root's home.
    """
    mode = "not-root" if not_root else "as-is"
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(on_orphaned.value), mode, *map(str, argv)]


def _become(parent: str, on_orphaned: str, mode: str, *argv: str) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    if mode == "not-root" and os.geteuid() == 0:
        group = os.getegid()
        if libc.unshare(_CLONE_NEWUSER) != 0:
            sys.exit(f"Cannot make a user namespace: {os.strerror(ctypes.get_errno())}. Run as an ordinary user.")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{_APPARENT_USER} 0 1")
        Path("/proc/self/gid_map").write_text(f"{_APPARENT_USER} {group} 1")
    libc.prctl(_PR_SET_PDEATHSIG, int(on_orphaned))
    if os.getppid() != int(parent):
        sys.exit("The parent has already gone.")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(argv[0], argv)


if __name__ == "__main__":
    _become(*sys.argv[1:])
