"""Serves the local model with Ollama, on loopback, with its cloud features off."""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from agents_runtime import programs
from agents_runtime.core import folders
from agents_runtime.core.errors import Unavailable
from agents_runtime.core.text import printable
from agents_runtime.local_model import choice, pretokenizer, weights
from agents_runtime.programs.tether import tethered

OLLAMA = programs.Bundle("ollama", ("ollama 0.24.* cpu*",))
START_TIMEOUT_S = 60
PREPARE_TIMEOUT_S = 3600
REMEDY = "Check the network and the free disk space, or name a model with AGENTSTORE_MODEL and AGENTSTORE_MODEL_URL."

_MODELFILE = '''\
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER repeat_penalty 1.0
'''

Report = Callable[[str], None]


@dataclass(frozen=True)
class Serving:
    name: str
    process: subprocess.Popen[bytes]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serve(*, port: int, report: Report) -> Iterator[Serving]:
    """Downloads and converts a model the first time, which takes minutes. Raises Unavailable."""
    ollama = _Ollama(port)
    with ollama.serving() as process:
        try:
            with FileLock(ollama.folder / "prepare.lock", timeout=PREPARE_TIMEOUT_S):
                name = _prepared(ollama) or _prepare(ollama, report)
                _remove_leftovers(ollama.folder / "models")
        except Timeout as error:
            raise Unavailable("Another process has been preparing the local model for an hour. End it.") from error
        yield Serving(name, process)


def _prepared(ollama: "_Ollama") -> str | None:
    names = map(choice.served_name, choice.candidates())
    return next((name for name in names if ollama.command("show", name).returncode == 0), None)


def _prepare(ollama: "_Ollama", report: Report) -> str:
    failures = []
    for repository in choice.candidates():
        name = choice.served_name(repository)
        work = ollama.folder / "downloads" / name  # kept after a failure, so that a download resumes
        try:
            report(f"Downloading {repository}")
            weights.download(repository, work / "weights", report)
            report(f"Converting {repository} for this processor, which takes a few minutes")
            _convert(ollama, work, name)
        except (Unavailable, OSError, subprocess.TimeoutExpired) as error:
            failures.append(str(error))
            report(str(error))
        else:
            shutil.rmtree(work)
            return name
    raise Unavailable(f"No local model could be prepared. {' '.join(failures)} {REMEDY}")


def _convert(ollama: "_Ollama", work: Path, name: str) -> None:
    """The model gets its name last, so one that has a name is whole."""

    def create(model: str, source: Path, *options: str) -> None:
        (work / "Modelfile").write_text(
            f"FROM ./{source.name}\n{_MODELFILE}PARAMETER num_ctx {choice.CONTEXT_TOKENS}\n"
        )
        created = ollama.command("create", model, *options, "--file", str(work / "Modelfile"))
        if created.returncode != 0:
            raise Unavailable(f"{name} could not be converted ({printable(created.stderr).strip()[-200:]}).")

    if not pretokenizer.uses_smollm_rule(work / "weights"):
        create(name, work / "weights", "--quantize", "q4_K_M")
        return
    create("uncorrected", work / "weights", "--quantize", "q4_K_M")
    described = ollama.command("show", "uncorrected", "--modelfile").stdout.splitlines()
    gguf = next((line.removeprefix("FROM ") for line in described if line.startswith("FROM ")), "")
    pretokenizer.copy_with_smollm_rule(Path(gguf), work / "corrected.gguf")
    create(name, work / "corrected.gguf")
    ollama.command("rm", "uncorrected")


def _remove_leftovers(models: Path) -> None:
    """Converting leaves copies of the weights, several times the model's size, that no model refers to."""
    manifests = b"".join(path.read_bytes() for path in models.glob("manifests/**/*") if path.is_file())
    for blob in models.glob("blobs/sha256-*"):
        if blob.name.replace("-", ":").encode() not in manifests:
            blob.unlink(missing_ok=True)


class _Ollama:
    def __init__(self, port: int) -> None:
        self.folder: Path = folders.cache() / "ollama"
        self.folder.mkdir(parents=True, exist_ok=True)
        self._program = programs.find("ollama", OLLAMA)
        self._port = port
        self._environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(self.folder),
            "OLLAMA_HOST": f"127.0.0.1:{port}",
            "OLLAMA_MODELS": str(self.folder / "models"),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_NUM_PARALLEL": "1",
            "OLLAMA_KEEP_ALIVE": "30m",
        }

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            tethered([self._program, *arguments]),
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PREPARE_TIMEOUT_S,
            check=False,
        )

    @contextmanager
    def serving(self) -> Iterator[subprocess.Popen[bytes]]:
        log_path = self.folder / "server.log"
        with log_path.open("wb") as log:
            process = subprocess.Popen(
                tethered([self._program, "serve"], on_orphaned=signal.SIGTERM),
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not self._is_listening():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise Unavailable(f"Ollama did not start; see {log_path}. {REMEDY}")
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # its runner, which holds the model in memory
            process.wait()

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
