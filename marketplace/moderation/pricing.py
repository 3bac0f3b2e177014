"""An operator's changes to models and prices, each with its line in the log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction

from agents_runtime.core.money import format_usd
from marketplace.accounts.models import User
from marketplace.moderation import log, roles
from marketplace.moderation.models import Action
from marketplace.refusals import about
from marketplace.runs import supply
from marketplace.tariffs import queries, services

Kind = Action.Kind


def add_model(*, operator: User, model: services.NewModel, key: str, reason: str = "") -> None:
    with _logged(operator, Kind.ADD, f"model {model.name}", reason, lambda: _of_model(model.name)):
        services.add(model=model, key=key)


def set_price(*, operator: User, name: str, rates: services.Rates | None, reason: str = "") -> None:
    with _logged(operator, Kind.SET_PRICE, f"model {name}", reason, lambda: _of_model(name)):
        services.set_price(name=name, rates=rates)


def set_key(*, operator: User, name: str, key: str, reason: str = "") -> None:
    with _logged(operator, Kind.SET_KEY, f"model {name}", reason, dict):
        services.set_key(name=name, key=key)


def take_own_keys(*, operator: User, name: str, takes: bool, reason: str = "") -> None:
    def facts() -> log.Facts:
        tariff = queries.lineup().tariffs.get(name)
        return {"own_keys_go_to": (tariff and tariff.own_keys_url) or None}

    with _logged(operator, Kind.ADD if takes else Kind.REMOVE, f"buyers' keys for model {name}", reason, facts):
        services.take_own_keys(name=name, takes=takes)


def remove_model(*, operator: User, name: str, reason: str = "") -> None:
    with _logged(operator, Kind.REMOVE, f"model {name}", reason, lambda: _of_model(name)):
        services.remove(name=name)


def choose_model(*, operator: User, tier: str, name: str, reason: str = "") -> None:
    with _logged(operator, Kind.CHOOSE_MODEL, f"tier {tier}", reason, lambda: _of_tier(tier)):
        services.choose(tier=tier, name=name)


@contextmanager
def _logged(operator: User, kind: Kind, subject: str, reason: str, facts: Callable[[], log.Facts]) -> Iterator[None]:
    with transaction.atomic(), about(None):
        reason = roles.authorise(operator, reason)
        services.lock()
        before = facts()
        yield
        log.record(operator, kind, subject, reason, before=before, after=facts())


def _of_model(name: str) -> log.Facts:
    if not (endpoint := queries.lineup().models().get(name)):
        return {}
    price = endpoint.spec.price
    rates = {rate: format_usd(getattr(price, rate)) for rate in ("input", "output", "cache_read", "cache_write")}
    return rates | ({"url": endpoint.provider.url} if endpoint.origin == queries.CONSOLE else {})


def _of_tier(tier: str) -> log.Facts:
    spec = supply.read().specs.get(tier)
    is_chosen = any(tier in tariff.tiers for tariff in queries.lineup().tariffs.values())
    return {"model": spec.name if spec else None, "chosen_in": queries.CONSOLE if is_chosen else "the settings"}
