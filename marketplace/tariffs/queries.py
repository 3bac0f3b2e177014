"""What the console says of models, laid over what the settings say."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import ModelSpec
from agents_runtime.core.money import Price
from agents_runtime.providers import settings as model_settings
from agents_runtime.providers.settings import Endpoint, Endpoints, Provider
from marketplace.tariffs import keys
from marketplace.tariffs.models import Tariff

CONSOLE = "the console"


@dataclass(frozen=True)
class Lineup:
    tariffs: Mapping[str, Tariff]  # by name

    def chosen(self) -> dict[str, Endpoint]:
        """By tier. A model that has since left the settings is passed over. Raises BadInput if a key is lost."""
        serving = [tariff for tariff in self.tariffs.values() if tariff.tiers]
        listed = model_settings.available() if any(not tariff.url for tariff in serving) else {}
        chosen: dict[str, Endpoint] = {}
        for tariff in serving:
            if endpoint := _with_key(tariff) if tariff.url else listed.get(tariff.name):
                chosen.update(dict.fromkeys(tariff.tiers, endpoint))
        return chosen

    def models(self) -> dict[str, Endpoint]:
        """By name, all that a tier can be given. The console's own come without their keys."""
        own = {name: _endpoint(tariff) for name, tariff in self.tariffs.items() if tariff.url}
        return self.priced({**model_settings.available(), **own})

    def open_to_own_keys(self) -> dict[str, Endpoints]:
        """By address and then by name, the models that buyers may call with keys of theirs. None has the store's."""
        listed = {name: tariff.own_keys_url for name, tariff in self.tariffs.items() if tariff.own_keys_url}
        found: dict[str, dict[str, Endpoint]] = {}
        for name, endpoint in sorted(self.models().items()) if listed else ():
            if listed.get(name) == endpoint.provider.url:
                found.setdefault(listed[name], {})[name] = replace(endpoint, key="")
        return dict(found)

    def priced(self, endpoints: Endpoints) -> dict[str, Endpoint]:
        return {place: self._priced(endpoint) for place, endpoint in endpoints.items()}

    def sets_price_of(self, endpoint: Endpoint) -> bool:
        """The price of a model that was added here is not that of a namesake in the settings."""
        tariff = self.tariffs.get(endpoint.spec.name)
        return bool(tariff and tariff.input_micros and bool(tariff.url) == (endpoint.origin == CONSOLE))

    def _priced(self, endpoint: Endpoint) -> Endpoint:
        if not self.sets_price_of(endpoint):
            return endpoint
        price = _price(self.tariffs[endpoint.spec.name], endpoint.provider)
        return replace(endpoint, spec=replace(endpoint.spec, price=price))


def lineup() -> Lineup:
    return Lineup({tariff.name: tariff for tariff in Tariff.objects.order_by("name")})


def _with_key(tariff: Tariff) -> Endpoint:
    if (key := keys.opened(tariff)) is None:
        raise BadInput(f"The key of the model {tariff.name} can no longer be decrypted. Enter it again in the console.")
    return replace(_endpoint(tariff), key=key)


def _endpoint(tariff: Tariff) -> Endpoint:
    provider = Provider.model_validate({"api": tariff.api, "url": tariff.url})
    spec = ModelSpec(
        name=tariff.name,
        price=_price(tariff, provider),
        context_tokens=tariff.context_tokens,
        max_output_tokens=tariff.max_output_tokens,
        deadline_s=model_settings.DEFAULT_DEADLINE_S,
        calls_tools=tariff.api == Tariff.Api.ANTHROPIC,
    )
    return Endpoint(spec, provider, origin=CONSOLE)


def _price(tariff: Tariff, provider: Provider) -> Price:
    assert tariff.input_micros
    assert tariff.output_micros
    return provider.price(
        tariff.input_micros, tariff.output_micros, tariff.cache_read_micros, tariff.cache_write_micros
    )
