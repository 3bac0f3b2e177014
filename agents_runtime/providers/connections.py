"""Turns endpoints into Models. All the models of one provider share its connections and its concurrency limit."""

import asyncio
import importlib
import ipaddress
import json
import ssl
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Protocol
from urllib.parse import urlsplit

import httpx2

from agents_runtime.core.model import Completion, Fault, Model, Prompt, ProviderError
from agents_runtime.core.slots import Slots
from agents_runtime.providers import faults, vendor_variables
from agents_runtime.providers.settings import Endpoint, Endpoints, Provider

CONNECT_TIMEOUT_S = 10
REMEMBERED_SCHEMAS = 256

# Imported when first used, since each SDK takes most of a second to load.
_WIRES = {
    "openai": "agents_runtime.providers.openai_compatible",
    "anthropic": "agents_runtime.providers.anthropic_messages",
}


class _Wire(Protocol):
    async def stream(self, prompt: Prompt, max_output_tokens: int, on_text: Callable[[str], None]) -> Completion: ...


class _RemoteModel:
    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient, slots: Slots) -> None:
        self.spec = replace(endpoint.spec, api=endpoint.provider.api)
        self._slots = slots
        self._takes_schemas = endpoint.provider.schemas
        self._refused_schemas: deque[str] = deque(maxlen=REMEMBERED_SCHEMAS)
        with vendor_variables.hidden():
            self._wire: _Wire = importlib.import_module(_WIRES[endpoint.provider.api]).Wire(endpoint, http)

    def slot(self) -> Slots:
        return self._slots

    async def stream(self, prompt: Prompt, *, max_output_tokens: int, on_text: Callable[[str], None]) -> Completion:
        schema = json.dumps(prompt.schema)
        if not self._takes_schemas or schema in self._refused_schemas:
            prompt = replace(prompt, schema=None)
        try:
            # The SDKs time each read, so a stream that drips would never end.
            async with asyncio.timeout(self.spec.deadline_s):
                return await self._wire.stream(prompt, max_output_tokens, on_text)
        except TimeoutError as error:
            raise ProviderError(Fault.PASSING, f"no whole reply within {self.spec.deadline_s:g} s") from error
        except faults.SchemaRefused:
            self._refused_schemas.append(schema)
            raise


class Connections:
    """Belongs to one event loop."""

    def __init__(self) -> None:
        self._providers: dict[Provider, tuple[httpx2.AsyncClient, Slots]] = {}
        self._models: dict[Endpoint, Model] = {}

    def models(self, endpoints: Endpoints) -> dict[str, Model]:
        for endpoint in endpoints.values():
            if endpoint not in self._models:
                self._models[endpoint] = self.unshared(endpoint)
        return {tier: self._models[endpoint] for tier, endpoint in endpoints.items()}

    def unshared(self, endpoint: Endpoint) -> Model:
        """It is not kept here, so its key lasts no longer than its caller."""
        return _RemoteModel(endpoint, *self._pool(endpoint.provider))

    def slots(self, provider: Provider) -> Slots:
        return self._pool(provider)[1]

    def _pool(self, provider: Provider) -> tuple[httpx2.AsyncClient, Slots]:
        if provider not in self._providers:
            self._providers[provider] = (_http_client(provider), Slots(provider.concurrency))
        return self._providers[provider]

    async def aclose(self) -> None:
        for http, _ in self._providers.values():
            await http.aclose()


def _http_client(provider: Provider) -> httpx2.AsyncClient:
    host = urlsplit(provider.url).hostname or ""
    is_local = host == "localhost"
    with suppress(ValueError):
        is_local = ipaddress.ip_address(host).is_loopback
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT_S),
        limits=httpx2.Limits(max_connections=provider.concurrency, max_keepalive_connections=20),
        # Loading the trusted certificates takes 20 ms, and plain http has no use for them.
        verify=urlsplit(provider.url).scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        trust_env=not is_local,  # a proxy could not reach this machine's loopback
    )
