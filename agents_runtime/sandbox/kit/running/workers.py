"""Starts the process in which tests run, and believes only what it sends down its own pipe, as lines of JSON:

{"started": {"file", "name"}}   {"result": a Result}   {"tampered": how}   {"finished": true}
"""

import json
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from .. import node
from .results import Result

POLL_S = 0.05
_PYTEST = "import sys; sys.path.append('/opt'); from kit.running.pytest_worker import main; main()"


def run_python(files: list[str], *, timeout_s: float, hidden: bool) -> Iterator[Result]:
    argv = ["/usr/bin/python3", "-IB", "-c", _PYTEST, "hidden" if hidden else "own", *files]
    return _run(argv, files[0], timeout_s)


def run_node(file: str, *, timeout_s: float, hidden: bool) -> Iterator[Result]:
    reporter = f"--test-reporter={node.SCRIPTS / 'reporter.cjs'}"
    argv = [node.NODE, "--no-warnings", reporter, str(node.SCRIPTS / "worker.cjs"), "hidden" if hidden else "own", file]
    return _run(argv, file, timeout_s)


def _run(argv: list[str], file: str, timeout_s: float) -> Iterator[Result]:
    ours, theirs = os.pipe()
    results: list[Result] = []
    current, is_finished, fault = {"file": file, "name": ""}, False, ""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [*argv, str(theirs)],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=[theirs],
            start_new_session=True,
        )
        os.close(theirs)
        try:
            for record in _records(ours, process, timeout_s):
                current = record.get("started", current)
                is_finished |= "finished" in record
                if "result" in record:
                    results.append(Result(**record["result"]))
                if "tampered" in record:
                    raise ValueError(record["tampered"])
            if not is_finished:
                fault = f"The process ended before its tests did. Do not exit on import or in a test.{_tail(output)}"
        except TimeoutError:
            fault = f"It did not finish in {timeout_s:g} seconds. Look for an endless loop or a wait."
        except (ValueError, TypeError, AttributeError) as error:
            results, current = [], {"file": file, "name": ""}
            fault = f"The test runner was tampered with ({error}), so no result counts. Remove the code that does it."
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            os.close(ours)
    yield from results
    if fault:
        yield Result(current["file"], current["name"], "failed", message=fault)


def _records(pipe: int, process: subprocess.Popen[bytes], timeout_s: float) -> Iterator[dict[str, Any]]:
    unread, deadline = b"", time.monotonic() + timeout_s
    while time.monotonic() < deadline:
        has_ended = process.poll() is not None  # a child of its own may keep the pipe open
        if not select.select([pipe], [], [], POLL_S)[0]:
            if has_ended:
                return
            continue
        if not (chunk := os.read(pipe, 65536)):
            return
        *lines, unread = (unread + chunk).split(b"\n")
        yield from map(json.loads, lines)
        deadline = time.monotonic() + timeout_s
    raise TimeoutError


def _tail(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - 300))
    last = output.read().decode(errors="replace").strip().splitlines()[-3:]
    return f"\nIt printed: {' / '.join(last)}" if last else ""
