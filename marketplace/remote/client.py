"""A store's API. A request is tried again when that is safe, and an error becomes one that the commands print."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

import httpx2

from agents_runtime.cli.progress import say
from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.text import printable
from marketplace.remote import login
from marketplace.remote.login import Login

PAUSES_S = (0.5, 1, 2)  # between the attempts at one request
LONGEST_PAUSE_S = 60
TIMEOUT = httpx2.Timeout(120, connect=10)
SILENCE = httpx2.Timeout(30, connect=10)  # a stream says something every 5 s
OUTAGE_BORNE_S = 120
MAX_PAGES = 20
_PASSING = (502, 504)


class Refused(BadInput):
    def __init__(self, message: str, field: str | None) -> None:
        super().__init__(message)
        self.field = field


class Store:
    def __init__(self, given: Login | None = None) -> None:
        self.login = given or login.current()
        headers = {"Authorization": f"Bearer {self.login.token}"} if self.login.token else {}
        base = f"{self.login.url}/api/v1/"
        self._http = httpx2.Client(base_url=base, headers=headers, timeout=TIMEOUT, trust_env=not self.login.is_local)

    def get(self, path: str, **query: str) -> Any:
        return self.send("GET", path, params=query or None)

    def send(self, method: str, path: str, **request: Any) -> Any:
        response = self.fetch(method, path, **request)
        try:
            return response.json() if response.content else None
        except ValueError as error:
            raise self._stranger(response) from error

    def fetch(self, method: str, path: str, **request: Any) -> httpx2.Response:
        """Every request of these commands can be repeated: it has an idempotency key, or its repeat changes nothing."""
        for pause_s in (*PAUSES_S, None):
            try:
                response = self._http.request(method, path, **request)
            except httpx2.HTTPError as error:
                if pause_s is None:
                    raise self._unreachable(error) from error
            else:
                if pause_s is None or response.status_code not in (429, *_PASSING):
                    return self._accepted(response)
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause_s = min(int(asked), LONGEST_PAUSE_S)
                    say(f"The store asks for a pause of {pause_s} s.")
            time.sleep(pause_s)
        raise AssertionError("unreachable")

    def every(self, path: str) -> Iterator[Any]:
        query: dict[str, str] = {}
        for _ in range(MAX_PAGES):
            page = self.get(path, **query)
            yield from page["results"]
            if not page["next"]:
                return
            query = dict(httpx2.URL(page["next"]).params)

    def events(self, run_id: str) -> Iterator[dict[str, Any]]:
        """Each once and in order, up to the last, however often the connection breaks. An empty one is a lull."""
        after, heard_at = 0, time.monotonic()
        while True:
            try:
                headers = {"Accept": "text/event-stream", "Last-Event-ID": str(after)}
                with self._http.stream("GET", f"runs/{run_id}/events", headers=headers, timeout=SILENCE) as response:
                    if response.status_code == 204:
                        return
                    if response.status_code == 429 or response.status_code >= 500:
                        response.raise_for_status()
                    if response.status_code != 200:
                        response.read()
                        self._accepted(response)
                    for line in response.iter_lines():
                        heard_at = time.monotonic()
                        if line.startswith("data: "):
                            yield (event := json.loads(line.removeprefix("data: ")))
                            after = event["seq"]
                            if event["type"] == "run.ended":
                                return
                        elif line.startswith(":"):
                            yield {}
                fault: Exception = EOFError("its stream keeps closing")
            except (httpx2.HTTPError, json.JSONDecodeError) as error:
                fault = error
            if time.monotonic() - heard_at > OUTAGE_BORNE_S:
                raise self._unreachable(fault)
            time.sleep(PAUSES_S[1])

    def run_named(self, name: str) -> str:
        if name == "last":
            if not (latest := self.get("runs")["results"]):
                raise BadInput("You have no runs in this store yet.")
            return str(latest[0]["id"])
        for part in name.split("/"):
            with suppress(ValueError):
                return str(UUID(part))
        raise BadInput(f"{printable(name)[:80]!r} is not a run's id. `agentstore runs` lists yours.")

    def _accepted(self, response: httpx2.Response) -> httpx2.Response:
        if response.is_success:
            return response
        try:
            error = response.json()["error"]
            message, field = printable(error["message"]), error["field"]
        except (ValueError, LookupError, TypeError) as fault:
            raise self._stranger(response) from fault
        if response.status_code == 401:
            message = f"{message.partition(' Send `')[0]} Run `agentstore login {self.login.url}` with a token."
        raise Unavailable(message) if response.status_code >= 429 else Refused(message, field)

    def _stranger(self, response: httpx2.Response) -> Unavailable:
        return Unavailable(
            f"{self.login.url} answered {response.status_code}, and not as a store would. Check the address."
        )

    def _unreachable(self, error: Exception) -> Unavailable:
        return Unavailable(f"{self.login.url} cannot be reached: {printable(str(error)) or type(error).__name__}")
