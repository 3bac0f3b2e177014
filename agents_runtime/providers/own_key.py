"""A model that is called with the buyer's key. That is fetched for every call, so removing it takes effect at once."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from agents_runtime.core.model import Completion, Fault, Model, Prompt, ProviderError
from agents_runtime.core.slots import Slots
from agents_runtime.providers.connections import Connections
from agents_runtime.providers.settings import Endpoint

FetchKey = Callable[[], Awaitable[str]]  # raises ProviderError if there is none


class OwnKeyModel:
    def __init__(self, endpoint: Endpoint, fetch_key: FetchKey, connections: Connections) -> None:
        self.spec = endpoint.spec
        self._endpoint = replace(endpoint, key="")
        self._fetch_key = fetch_key
        self._connections = connections
        self._model: Model | None = None

    def slot(self) -> Slots:
        return self._connections.slots(self._endpoint.provider)

    async def stream(self, prompt: Prompt, *, max_output_tokens: int, on_text: Callable[[str], None]) -> Completion:
        key = await self._fetch_key()
        if self._model is None or key != self._endpoint.key:
            self._endpoint = replace(self._endpoint, key=key)
            self._model = self._connections.unshared(self._endpoint)
        try:
            return await self._model.stream(prompt, max_output_tokens=max_output_tokens, on_text=on_text)
        except ProviderError as error:
            raise _as_the_buyers(error) from None  # what caused it may quote the key


def _as_the_buyers(error: ProviderError) -> ProviderError:
    if error.status in (401, 403):
        return ProviderError(Fault.PERMANENT, f"HTTP {error.status}: your own key was not accepted")
    # The limits of a key are its owner's to set, so one that stays over them is no outage.
    fault = Fault.THROTTLED if error.status == 429 and error.fault is Fault.PASSING else error.fault
    return ProviderError(fault, str(error), retry_after_s=error.retry_after_s, status=error.status)
