"""The caller holds a transaction and `lock`, and has checked that an operator asks."""

import re
from dataclasses import asdict, dataclass
from urllib.parse import urlsplit

from django.db import connection

from agents_runtime.core.money import MAX_MICROS, format_usd
from agents_runtime.providers.settings import MIN_CONTEXT_TOKENS, TIERS, Provider
from marketplace.refusals import Conflict, Refusal, about
from marketplace.tariffs import keys, queries
from marketplace.tariffs.models import Tariff

MAX_MODELS = 50
MAX_NAME_CHARS = 200
MAX_URL_CHARS = 500
MAX_TOKENS = 100_000_000


@dataclass(frozen=True)
class Rates:
    """Per million tokens. A cache rate that is left out follows the input rate."""

    input_micros: int
    output_micros: int
    cache_read_micros: int | None = None
    cache_write_micros: int | None = None


@dataclass(frozen=True)
class NewModel:
    name: str
    api: str
    url: str
    rates: Rates
    context_tokens: int
    max_output_tokens: int


def lock() -> None:
    """Changes are made one at a time. Pages and workers go on reading."""
    with connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {Tariff._meta.db_table} IN EXCLUSIVE MODE")


def add(*, model: NewModel, key: str) -> None:
    _require_sound(model)
    with about(None):
        if model.name in queries.lineup().models():
            raise Conflict(f"There is already a model named {model.name}.", field="name")
    if Tariff.objects.exclude(url="").count() >= MAX_MODELS:
        raise Conflict(f"The console holds {MAX_MODELS} models. Remove one first.")
    fields = asdict(model)
    fields |= fields.pop("rates") | {"sealed_key": keys.seal(key, url=model.url)}
    Tariff.objects.filter(name=model.name).delete()  # left by a model that was once in the settings
    Tariff.objects.create(**fields)


def set_price(*, name: str, rates: Rates | None) -> None:
    """With no rates, the price in the settings holds again."""
    tariff = _tariff_for(name)
    if rates:
        _require_priced(rates)
    elif tariff.url:
        raise Refusal("This model has no price in the settings, and without one no cap could hold.")
    fields = asdict(rates) if rates else dict.fromkeys(Rates.__dataclass_fields__)
    Tariff.objects.filter(pk=tariff.pk).update(**fields)


def set_key(*, name: str, key: str) -> None:
    tariff = _added(name)
    if not key.strip():
        raise Refusal("Paste the new key.", field="key")
    Tariff.objects.filter(pk=tariff.pk).update(sealed_key=keys.seal(key, url=tariff.url))


def take_own_keys(*, name: str, takes: bool) -> None:
    tariff = _tariff_for(name)
    url = queries.lineup().models()[name].provider.url if takes else ""
    if _holds_a_secret(url):
        raise Refusal("Buyers would be shown this model's address, which holds a password or a query.")
    Tariff.objects.filter(pk=tariff.pk).update(own_keys_url=url)


def choose(*, tier: str, name: str) -> None:
    """With no name, the settings choose again."""
    if tier not in TIERS:
        raise Refusal(f"Choose one of these tiers: {', '.join(TIERS)}.", field="tier")
    Tariff.objects.update(**{f"serves_{tier}": False})
    if name:
        tariff = _tariff_for(name)
        if keys.opened(tariff) is None:
            raise Conflict(f"The key of {name} can no longer be decrypted. Enter it again first.")
        Tariff.objects.filter(pk=tariff.pk).update(**{f"serves_{tier}": True})


def remove(*, name: str) -> None:
    tariff = _added(name)
    if tariff.tiers:
        raise Conflict(f"{name} serves the {tariff.tiers[0]} tier. Give that tier another model first.")
    tariff.delete()


def _tariff_for(name: str) -> Tariff:
    with about(None):
        if name not in queries.lineup().models():
            raise Conflict("There is no longer a model of that name.")
    return Tariff.objects.get_or_create(name=name)[0]


def _added(name: str) -> Tariff:
    tariff = queries.lineup().tariffs.get(name)
    if not (tariff and tariff.url):
        raise Conflict("No model of that name was added in the console. One from the settings is changed there.")
    return tariff


def _require_sound(model: NewModel) -> None:
    if not re.fullmatch(rf"[!-~]{{1,{MAX_NAME_CHARS}}}", model.name):
        message = f"Give the name that the provider's API uses: up to {MAX_NAME_CHARS} ASCII characters, with no space."
        raise Refusal(message, field="name")
    if model.api not in Tariff.Api.values:
        raise Refusal(f"Choose one of these APIs: {', '.join(Tariff.Api.values)}.", field="api")
    _require_address(model.url)
    _require_priced(model.rates)
    for field, least in (("context_tokens", MIN_CONTEXT_TOKENS), ("max_output_tokens", 1)):
        if not least <= getattr(model, field) <= MAX_TOKENS:
            raise Refusal(f"Give from {least:,} to {MAX_TOKENS:,} tokens.", field=field)


def _require_address(url: str) -> None:
    try:
        Provider(url=url if re.fullmatch(rf"[!-~]{{1,{MAX_URL_CHARS}}}", url) else "")
    except ValueError as error:
        raise Refusal("Give an http or https address, such as https://api.example.com/v1.", field="url") from error
    if _holds_a_secret(url):
        raise Refusal("The address is shown and logged, so it takes no password or query. Use Key.", field="url")


def _holds_a_secret(url: str) -> bool:
    return "@" in urlsplit(url).netloc or "?" in url or "#" in url


def _require_priced(rates: Rates) -> None:
    for field, micros in asdict(rates).items():
        if not micros and not field.startswith("cache"):
            raise Refusal("With no price, no cap could hold. Give a free model a nominal one.", field=field)
        if not 0 <= (micros or 0) <= MAX_MICROS:
            raise Refusal(f"A rate is from $0 to {format_usd(MAX_MICROS)}.", field=field)
