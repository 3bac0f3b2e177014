"""The embedded PostgreSQL."""

import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psycopg

from agents_runtime import programs
from agents_runtime.core.errors import Unavailable
from agents_runtime.programs.tether import tethered
from marketplace.stack.layout import Layout
from marketplace.stack.supervisor import Service, Supervisor

# Never the one on PATH: a data folder belongs to one major version, and the system's may change under it.
POSTGRESQL = programs.Bundle("postgresql", ("postgresql 18.*", "pgvector"))
WITHOUT_PGVECTOR = programs.Bundle("postgresql", ("postgresql 18.*",))  # what earlier releases installed
INIT_TIMEOUT_S = 120


def start(layout: Layout, supervisor: Supervisor) -> None:
    """Returns once the store's database accepts connections."""
    programs_folder = installed() / "bin"
    data = layout.home / "postgres"
    if not data.exists():
        _initialise(programs_folder, data)
    _forget_dead_server(data)
    argv: list[str | Path] = [programs_folder / "postgres", "-D", data, "-k", layout.sockets, "-c", "listen_addresses="]
    supervisor.start(Service("postgres", argv, stop_signal=signal.SIGINT, not_root=True, is_foundation=True))
    supervisor.wait_until(lambda: _has_database(layout), what="PostgreSQL")


def installed() -> Path:
    """A store that has been upgraded with no network still starts."""
    try:
        return programs.install(POSTGRESQL)
    except Unavailable:
        if not WITHOUT_PGVECTOR.prefix.exists():
            raise
        return WITHOUT_PGVECTOR.prefix


def _initialise(programs_folder: Path, data: Path) -> None:
    partial = data.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    options = ["--username=agentstore", "--auth=trust", "--locale=C", "--locale-provider=builtin"]
    argv: list[str | Path] = [
        programs_folder / "initdb",
        *options,
        "--builtin-locale=C.UTF-8",
        "--encoding=UTF8",
        partial,
    ]
    done = subprocess.run(
        tethered(argv, not_root=True), env={}, cwd="/", capture_output=True, timeout=INIT_TIMEOUT_S, check=False
    )
    if done.returncode != 0:
        raise Unavailable(f"PostgreSQL could not make its data folder: {done.stderr.decode(errors='replace').strip()}")
    partial.rename(data)


def _forget_dead_server(data: Path) -> None:
    """After a power cut the recorded process id may be another program's, and PostgreSQL would never start."""
    record = data / "postmaster.pid"
    with suppress(OSError):
        pid = record.read_text(errors="replace").partition("\n")[0].lstrip("-")
        if not pid.isdigit() or bytes(data) not in Path(f"/proc/{pid}/cmdline").read_bytes():
            record.unlink()


def _has_database(layout: Layout) -> bool:
    try:
        with psycopg.connect(layout.database_url, dbname="postgres", autocommit=True, connect_timeout=5) as server:
            if not server.execute("SELECT FROM pg_database WHERE datname = 'agentstore'").rowcount:
                server.execute("CREATE DATABASE agentstore")
    except psycopg.OperationalError:
        return False
    return True


def require_reachable(url: str) -> None:
    try:
        psycopg.connect(url, connect_timeout=5).close()
    except psycopg.Error as error:
        # A malformed address is quoted back by the driver, password and all.
        said = str(error).strip().splitlines()[0] if isinstance(error, psycopg.OperationalError) else "malformed"
        raise Unavailable(
            f"DATABASE_URL cannot be used ({said}). Correct it, or unset it to use the embedded one."
        ) from error
