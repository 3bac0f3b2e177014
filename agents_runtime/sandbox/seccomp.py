"""The system calls that sandboxed code may not make, compiled by libseccomp for this processor."""

import ctypes
import errno
import os
import socket
from pathlib import Path

_FORBIDDEN = (
    # Rearranging the sandbox.
    *("unshare", "setns", "mount", "umount2", "pivot_root", "chroot", "move_mount", "open_tree", "mount_setattr"),
    *("fsopen", "fsconfig", "fsmount", "fspick", "open_by_handle_at", "name_to_handle_at"),
    # Reaching into other processes.
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "kcmp"),
    # Large parts of the kernel that ordinary programs do without.
    *("bpf", "perf_event_open", "userfaultfd", "keyctl", "add_key", "request_key", "syslog", "modify_ldt"),
    *("init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load", "reboot", "swapon", "acct"),
)
# Reported as absent, so that libraries fall back to something else.
_ABSENT = (
    "clone3",  # its flags lie behind a pointer, where a filter cannot see them
    *("io_uring_setup", "io_uring_enter", "io_uring_register"),
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget"),  # memory that no process would be charged for
)
_ALLOW = 0x7FFF0000
_ERRNO = 0x00050000
_EQUAL, _GREATER, _MASKED_EQUAL = 4, 6, 7
_CLONE_NEWUSER = 0x10000000


class _Comparison(ctypes.Structure):
    _fields_ = (("argument", ctypes.c_uint), ("op", ctypes.c_int), ("a", ctypes.c_uint64), ("b", ctypes.c_uint64))


def compile_filter(libseccomp: Path) -> bytes:
    library = ctypes.CDLL(str(libseccomp))
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(ctypes.c_uint32(_ALLOW)))

    def deny(call: str, error: int, only_if: _Comparison | None = None) -> None:
        number = library.seccomp_syscall_resolve_name(call.encode())
        condition = (1, ctypes.byref(only_if)) if only_if else (0, None)
        _require(library.seccomp_rule_add_array(context, _ERRNO | error, number, *condition), call)

    try:
        for call in _FORBIDDEN:
            deny(call, errno.EPERM)
        for call in _ABSENT:
            deny(call, errno.ENOSYS)
        deny("clone", errno.EPERM, _Comparison(0, _MASKED_EQUAL, _CLONE_NEWUSER, _CLONE_NEWUSER))
        # Some families, such as vsock, are not confined by a network namespace.
        deny("socket", errno.EAFNOSUPPORT, _Comparison(0, _GREATER, socket.AF_NETLINK, 0))
        for family in set(range(socket.AF_NETLINK)) - {socket.AF_UNIX, socket.AF_INET, socket.AF_INET6}:
            deny("socket", errno.EAFNOSUPPORT, _Comparison(0, _EQUAL, family, 0))
        with os.fdopen(os.memfd_create("seccomp"), "rb") as program:
            _require(library.seccomp_export_bpf(context, program.fileno()), "export")
            program.seek(0)
            return program.read()
    finally:
        library.seccomp_release(context)


def _require(status: int, what: str) -> None:
    if status < 0:
        raise OSError(-status, f"libseccomp could not compile the filter ({what})")
