"""The first program inside a sandbox, run by the toolchain's Python: it confines itself, then becomes the command.

Arguments: CONTROL_FD USER MEMORY_BYTES PROCESSES DISK_BYTES OPEN_FILES HAS_CHANNEL COMMAND...
"""

import os
import resource
import signal
import socket
import sys

HIGHEST_DESCRIPTOR = 65_536
CHANNEL = "\0outbound"  # an abstract name, so it exists only in this network namespace
ENVIRONMENT = {
    "PATH": "/usr/bin:/opt/kit/bin",
    "PYTHONPATH": "/opt/packages/python",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",  # or a program that is ended would take its output with it
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTEST_ADDOPTS": "-p no:cacheprovider",
}


def main() -> None:
    control_fd, user, memory_bytes, processes, disk_bytes, open_files, has_channel = map(int, sys.argv[1:8])
    command = sys.argv[8:]

    # With these the host fills the workspace, watches memory and disk, and reads the files after the last exit.
    with socket.socket(fileno=control_fd) as control:
        folders = [os.open(path, os.O_RDONLY | os.O_DIRECTORY) for path in ("/workspace", "/tmp", "/dev/shm", "/proc")]
        socket.send_fds(control, [b"?"], [*folders, _listener()] if has_channel else folders)
        if control.recv(1) != b"!":
            sys.exit(1)
    os.closerange(3, HIGHEST_DESCRIPTOR)

    if os.getuid() != user:
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
    for kind, most in (
        (resource.RLIMIT_DATA, memory_bytes),  # not RLIMIT_AS: Node reserves gigabytes that it never touches
        (resource.RLIMIT_NPROC, processes),
        (resource.RLIMIT_FSIZE, disk_bytes),
        (resource.RLIMIT_NOFILE, open_files),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(kind, (most, most))
    os.nice(5)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)

    try:
        os.execvpe(command[0], command, ENVIRONMENT)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)


def _listener() -> int:
    """The host accepts on it, and so never connects to anything that the sandbox could have replaced."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(CHANNEL)
    listener.listen()
    return listener.detach()


if __name__ == "__main__":
    main()
