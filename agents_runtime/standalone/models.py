"""The models that a command uses: those that are configured, or else the local one for as long as it takes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agents_runtime.core.model import ModelSpec
from agents_runtime.local_model import choice, server
from agents_runtime.providers.settings import Endpoints


def specs(configured: Endpoints | None) -> dict[str, ModelSpec]:
    """Starts nothing."""
    endpoints = configured or choice.endpoints(name="the local model", port=1)
    return {tier: endpoint.spec for tier, endpoint in endpoints.items()}


@contextmanager
def served(configured: Endpoints | None, say: Callable[[str], None]) -> Iterator[Endpoints]:
    if configured:
        yield configured
        return
    port = server.free_port()
    with server.serve(port=port, report=say) as serving:
        say(f"Using the local model {serving.name}. Its price is nominal: nobody bills you.")
        yield choice.endpoints(name=serving.name, port=port)
