"""Programs that use a store at once, on one event loop, and bear with it while it is down."""

import asyncio
import json
import time
import uuid
from contextlib import suppress

import httpx2
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from tests.support import waiting
from tests.support.teams import team

RETRY_S = 0.5


def in_turn(calls):
    steps = (f"- {{id: s{n}, role: writer, ask: 'Part {n} of {{{{ goal }}}}', max_tokens: 200}}" for n in range(calls))
    return team("\n".join(steps), name=f"calls-{calls}")


class Program:
    def __init__(self, url, token):
        self._url, self._headers = url, {"Authorization": f"Bearer {token}"}
        self._http = httpx2.AsyncClient(
            base_url=f"{url}/api/v1/", headers=self._headers, timeout=waiting.PATIENCE_S, trust_env=False
        )
        self.retries = 0

    async def send(self, method, path, body=None):
        key = {"Idempotency-Key": uuid.uuid4().hex}
        async with asyncio.timeout(waiting.PATIENCE_S):
            while True:
                with suppress(httpx2.TransportError):
                    response = await self._http.request(method, path, json=body, headers=key)
                    if response.status_code < 500:
                        assert response.is_success, response.text
                        return response
                self.retries += 1
                await asyncio.sleep(RETRY_S)

    async def read(self, path):
        return (await self.send("GET", path)).json()

    async def save(self, template):
        return (await self.send("POST", "teams", {"template": template})).json()["slug"]

    async def launch(self, slug, cap_micros=50_000):
        return (await self.send("POST", "runs", {"team": slug, "goal": "a goal", "cap_micros": cap_micros})).json()[
            "id"
        ]

    async def events(self, run_id):
        """Whatever the store sends, with when it came. After a break it asks from the last number, as a page does."""
        after, heard_at = 0, time.time()
        while time.time() - heard_at < waiting.PATIENCE_S:
            with suppress(OSError, WebSocketException):
                address = f"ws{self._url[4:]}/ws/runs/{run_id}?after={after}"
                async with connect(address, additional_headers=self._headers, proxy=None) as socket:
                    while True:
                        event = json.loads(await asyncio.wait_for(socket.recv(), waiting.PATIENCE_S))
                        after, heard_at = event["seq"], time.time()
                        yield event, heard_at
                        if event["type"] == "run.ended":
                            return
            self.retries += 1
            await asyncio.sleep(RETRY_S)
        raise AssertionError(f"run {run_id} went silent after event {after}")
