"""The programs that `browse` starts beside itself."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO

LAST_WORDS_BYTES = 1200


@contextmanager
def started(
    argv: list[str], log: IO[bytes], *, stdin: int = subprocess.DEVNULL, env: Mapping[str, str] | None = None
) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(argv, stdin=stdin, stdout=log, stderr=log, env=env, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def last_words(log: IO[bytes]) -> str:
    start = max(0, os.fstat(log.fileno()).st_size - LAST_WORDS_BYTES)
    text = os.pread(log.fileno(), LAST_WORDS_BYTES, start).decode(errors="replace")
    return (text.partition("\n")[2] or text if start else text).strip()
