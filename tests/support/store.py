"""A whole store, started as a person would start it."""

import json
import re
import signal
import subprocess
import sys
from contextlib import suppress

import httpx2
import psutil
import psycopg
import pytest
from websockets.sync.client import connect

from marketplace.stack.layout import Layout
from tests.support.commands import AGENTSTORE, agentstore, environment
from tests.support.waiting import PATIENCE_S, until

_CHILDREN = {
    "postgres": "bin/postgres",
    "valkey": "valkey-server",
    "worker": "--queues=celery",
    "scheduler": "--beat",
    "web": "children web",
    "fake-stripe": "children stripe",
}

# Runs one command a line, so that a new customer does not cost a new Python and a new Django.
_DESK = """
import sys
from marketplace.cli import main
for line in sys.stdin:
    main(line.split())
    print()
"""


class Store:
    def __init__(self, home, **settings):
        self.home = home
        self.settings = {"AGENTSTORE_HOME": str(home), **settings}
        self.process = self._desk = None

    def start(self, port=0):
        self.output = self.home.with_suffix(".out")
        with self.output.open("w") as output:
            argv = [*AGENTSTORE, "up", "--port", str(port)]
            self.process = subprocess.Popen(argv, env=environment(**self.settings), stdout=output, stderr=output)
        self.url = until(self._address)
        return self

    def _address(self):
        assert self.process.poll() is None, self.output.read_text()
        found = re.search(r"AgentStore is at (\S+)\n", self.output.read_text())
        return found and found[1]

    def stop(self, how=signal.SIGTERM):
        if desk := self._desk:
            self._desk = None
            desk.communicate(timeout=PATIENCE_S)
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)

    def command(self, *arguments):
        return agentstore(*arguments, **self.settings)

    def customer(self, email, credit="10", *flags):
        if self._desk is None:
            argv, pipes = [sys.executable, "-u", "-c", _DESK], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._desk = subprocess.Popen(argv, env=environment(**self.settings), text=True, **pipes)
        print("user", email, "--credit", credit, *flags, file=self._desk.stdin, flush=True)
        *_, token = iter(lambda: self._desk.stdout.readline().strip(), "")
        return Customer(self.url, token)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, name):
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if _CHILDREN[name] in " ".join(child.cmdline()):
                    return child
        return None

    def is_healthy(self):
        with suppress(httpx2.HTTPError):
            return httpx2.get(f"{self.url}/healthz", trust_env=False).status_code == 200
        return False

    def database(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AGENTSTORE_HOME", str(self.home))
            return psycopg.connect(Layout.prepare().database_url, autocommit=True)


class Customer(httpx2.Client):
    def __init__(self, url, token):
        self.url, self.token = url, token
        headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
        super().__init__(base_url=f"{url}/api/v1/", headers=headers, timeout=PATIENCE_S, trust_env=False)

    @property
    def settings(self):
        return {"AGENTSTORE_STORE": self.url, "AGENTSTORE_TOKEN": self.token}

    def command(self, *arguments):
        return agentstore(*arguments, **self.settings)

    def save(self, template):
        return self.post("teams", json={"template": template}).json()["slug"]

    def launch(self, team, goal="a goal", cap_micros=50_000, **terms):
        response = self.post("runs", json={"team": team, "goal": goal, "cap_micros": cap_micros, **terms})
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def read(self, path):
        return self.get(path).raise_for_status().json()

    def result(self, run_id):
        until(lambda: self.read(f"runs/{run_id}")["stop_reason"])
        return self.read(f"runs/{run_id}")

    def watch(self, run_id, after=0, headers=None):
        headers = {"Authorization": f"Bearer {self.token}"} if headers is None else headers
        return connect(f"ws{self.url[4:]}/ws/runs/{run_id}?after={after}", additional_headers=headers, proxy=None)


def events_until(socket, kind):
    events = []
    while not events or events[-1]["type"] != kind:
        events.append(json.loads(socket.recv(PATIENCE_S)))
    return events
