"""Clients for a run's grants and for the operator's own services. The HTTP library is loaded at the first request."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from agents_runtime.core.outbound import ANY_HOST, HttpRequest, HttpResponse, Outbound
from agents_runtime.tools.addresses import Permit
from agents_runtime.tools.secrets import DEFAULT_HEADER, Secret
from agents_runtime.tools.settings import Service, key_in

SERVICE_DEADLINE_S = 170  # just inside a tool's own


def granted(hosts: Sequence[str], *, private_hosts: Sequence[str], secrets: Sequence[Secret]) -> Outbound:
    return _client(Permit({host.lower() for host in hosts}, private_hosts), secrets)


def service(settings: Service) -> Outbound:
    """Reaches the service with its key, wherever it is, and any public host that it refers to without."""
    host, key = host_of(settings.url), key_in(settings.key_setting)
    secrets = [Secret(host, DEFAULT_HEADER, f"Bearer {key}")] if key else []
    return _client(Permit({host, ANY_HOST}, {host}), secrets, deadline_s=SERVICE_DEADLINE_S)


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removesuffix(".")


def _client(permit: Permit, secrets: Sequence[Secret], **limits: Any) -> Outbound:
    async def send(request: HttpRequest) -> HttpResponse:
        from agents_runtime.tools.client import Client

        return await Client(permit, secrets, **limits)(request)

    return send
