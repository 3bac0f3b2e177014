"""Each model and tier as an operator sees it: what is in force, and where that was set."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import ModelSpec
from agents_runtime.providers import settings as model_settings
from agents_runtime.providers.settings import Endpoint
from marketplace.runs import supply
from marketplace.tariffs import keys, queries


@dataclass(frozen=True)
class Model:
    endpoint: Endpoint
    is_added: bool  # in the console
    is_repriced: bool  # in the console, over the settings
    has_key: bool
    is_key_lost: bool
    takes_own_keys: bool

    @property
    def host(self) -> str:
        """An address in the settings may hold a password, so no more of it is shown."""
        return urlsplit(self.endpoint.provider.url).hostname or ""


@dataclass(frozen=True)
class Tier:
    name: str
    spec: ModelSpec | None
    set_in: str
    choice: str  # the name that was chosen in the console, if any


@dataclass(frozen=True)
class Roster:
    tiers: list[Tier]
    models: dict[str, Model]
    faults: list[str]


def current() -> Roster:
    lineup, faults = queries.lineup(), []
    try:
        endpoints = lineup.models()
        model_settings.configured()
    except BadInput as error:
        endpoints, faults = {}, [str(error)]
    models = {name: _model(lineup, endpoint) for name, endpoint in endpoints.items()}
    choices = {tier: name for name, tariff in lineup.tariffs.items() for tier in tariff.tiers}
    faults += [
        f"{name} was chosen for the {tier} tier, but the settings no longer offer it. The choice is passed over."
        for tier, name in choices.items()
        if name not in models and not faults
    ]
    in_force = supply.read().endpoints
    tiers = [_tier(tier, in_force.get(tier), choices.get(tier, "")) for tier in model_settings.TIERS]
    return Roster(tiers, models, faults)


def _model(lineup: queries.Lineup, endpoint: Endpoint) -> Model:
    is_added = endpoint.origin == queries.CONSOLE
    key = keys.opened(lineup.tariffs[endpoint.spec.name]) if is_added else endpoint.key
    tariff, is_repriced = lineup.tariffs.get(endpoint.spec.name), not is_added and lineup.sets_price_of(endpoint)
    takes_own_keys = tariff is not None and tariff.own_keys_url == endpoint.provider.url
    return Model(endpoint, is_added, is_repriced, key != "", key is None, takes_own_keys)


def _tier(name: str, endpoint: Endpoint | None, choice: str) -> Tier:
    if endpoint is None:
        return Tier(name, None, "", choice)
    if endpoint.spec.name == choice:
        return Tier(name, endpoint.spec, "Chosen in the console", choice)
    set_in = {"": "The local model", queries.CONSOLE: "As the other tier"}.get(endpoint.origin)
    return Tier(name, endpoint.spec, set_in or f"Set by {endpoint.origin}", choice)
