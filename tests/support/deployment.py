"""The services of docker-compose.yml as plain processes on loopback, with its commands and its settings.

Each has a data folder of its own, so they share no disk.
"""

import os
import re
import secrets
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import httpx2
import yaml

from agents_runtime import programs
from marketplace.stack import locks, postgres, valkey
from marketplace.stack.layout import Layout
from marketplace.stack.supervisor import Service, Supervisor
from tests.support.commands import AGENTSTORE
from tests.support.waiting import PATIENCE_S

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]
SEAWEED = programs.Bundle("seaweedfs", ("seaweedfs 4.*",))
SECRETS = ("POSTGRES_PASSWORD", "AGENTSTORE_S3_SECRET", "AGENTSTORE_SECRET_KEY", "AGENTSTORE_VAULT_KEY")


def filled_in(service, variables):
    def value(found):
        assert found[2] == "-" or found[1] in variables, f"{found[1]} is required"
        return variables.get(found[1]) or found[3]

    return {name: re.sub(r"\$\{(\w+):([?-])(.*?)\}", value, text) for name, text in service["environment"].items()}


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def answers(url):
    with suppress(httpx2.HTTPError):
        return httpx2.get(url, trust_env=False).is_success
    return False


class Deployment:
    def __init__(self, folder, layout, supervisor, variables, python):
        self.folder, self.supervisor, self.python = folder, supervisor, str(python)
        self._layout, self._variables = layout, {name: secrets.token_hex(32) for name in SECRETS} | variables
        self._port, self._files_port, *self._spare_ports = free_ports(9)
        self._agentstore = [script] if (script := Path(python).with_name("agentstore")).exists() else AGENTSTORE
        self.url = f"http://127.0.0.1:{self._port}"

    def environment(self, name):
        (home := self.folder / name).mkdir(exist_ok=True)
        inherited = {key: os.environ[key] for key in ("PATH", "HOME", "AGENTSTORE_CACHE") if key in os.environ}
        here = {
            "DATABASE_URL": self._layout.database_url,
            "REDIS_URL": self._layout.redis_url,
            "AGENTSTORE_S3_URL": f"http://127.0.0.1:{self._files_port}/agentstore",
            "AGENTSTORE_PULSE_FILE": str(home / "pulse"),
            "AGENTSTORE_HOME": str(home),
            "DJANGO_SETTINGS_MODULE": "marketplace.config.settings",
        }
        return inherited | self._variables | filled_in(SERVICES["web"], self._variables) | here

    def start_foundations(self):
        flags = [f"-{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
        here = {
            **dict(zip([*flags, "-s3.port.grpc"], self._spare_ports, strict=True)),
            "-s3.port": self._files_port,
            "-s3.ip.bind": "127.0.0.1",
            "-dir": (data := self.folder / "bucket"),
            "-filer.localSocket": data / "filer.sock",
            "-s3.localSocket": data / "s3.sock",
        }
        data.mkdir()
        argv = [programs.find("weed", SEAWEED), *shlex.split(SERVICES["files"]["command"])]
        argv += [f"{flag}={value}" for flag, value in here.items()]  # the last of each counts
        keys = filled_in(SERVICES["files"], self._variables)
        self.supervisor.start(Service("files", argv, keys, stop_signal=signal.SIGKILL, is_foundation=True))
        postgres.start(self._layout, self.supervisor)
        valkey.start(self._layout, self.supervisor)
        self.supervisor.wait_until(lambda: answers(f"http://127.0.0.1:{self._files_port}/healthz"), what="SeaweedFS")

    def start_store(self, workers):
        self._run(self._argv("prepare"), self.environment("prepare"))
        for name in ("web", "scheduler", *workers):
            self.supervisor.start(Service(name, self._argv(name.partition("-")[0]), self.environment(name)))
        self.supervisor.wait_until(lambda: answers(f"{self.url}/healthz"), what="The store")

    def command(self, *arguments):
        return self._run([*self._agentstore, *arguments], self.environment("desk"))

    def has_a_pulse(self, name):
        _, script = SERVICES[name.partition("-")[0]]["healthcheck"]["test"]
        return subprocess.call(["sh", "-c", script.replace("$$", "$")], env=self.environment(name)) == 0

    def _argv(self, service):
        here = {"python": self.python, "0.0.0.0": "127.0.0.1", "8000": str(self._port)}
        return [here.get(word, word) for word in shlex.split(SERVICES[service]["command"])]

    def _run(self, argv, env):
        done = subprocess.run(
            argv, env=env, cwd=self.folder, capture_output=True, text=True, timeout=10 * PATIENCE_S, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@contextmanager
def deployed(folder, variables, *, python=sys.executable):
    """With its database, its broker and its file server started."""
    with mock.patch.dict(os.environ, AGENTSTORE_HOME=str(folder), DATABASE_URL="", REDIS_URL=""):
        layout = Layout.prepare()
        with locks.owning_services(layout), Supervisor(folder / "logs", lambda _: None) as supervisor:
            deployment = Deployment(folder, layout, supervisor, variables, python)
            deployment.start_foundations()
            yield deployment
