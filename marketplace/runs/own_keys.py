"""Runs whose model calls go on the buyer's own key. The provider bills them, and the cap still counts them."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import Fault, Model, ProviderError
from agents_runtime.core.money import format_usd
from agents_runtime.engine.order import Order
from agents_runtime.providers.connections import Connections
from agents_runtime.providers.own_key import OwnKeyModel
from agents_runtime.providers.settings import TIERS, Endpoints
from agents_runtime.template import Team
from marketplace import database
from marketplace.accounts.models import User
from marketplace.ledger.queries import balance
from marketplace.refusals import Refusal, ShortWallet
from marketplace.runs.journal import lost_with_the_database
from marketplace.runs.models import Run
from marketplace.runs.supply import Supply
from marketplace.tariffs import queries as tariffs
from marketplace.vault import model_keys
from marketplace.vault.models import ModelKey

FIELD = "own_key"


@dataclass(frozen=True)
class Provider:
    url: str
    models: Endpoints  # by name
    key: ModelKey | None  # the buyer's


def providers(user: User) -> list[Provider]:
    """Those that the operator has listed."""
    keys = {key.url: key for key in model_keys.kept_by(user)}
    return [Provider(url, models, keys.get(url)) for url, models in _listed().items()]


def why_not(team: Team, *, is_closed: bool, is_withheld: bool) -> str:
    """A provider shows the owner of a key all that is sent and answered with it."""
    if is_closed:
        return "This team's prompts are closed, and your provider's logs would show them."
    if is_withheld:
        return "This team's work is withheld until its fee is paid, and your provider's logs would show it."
    if team.openings:
        return "This team hires others, whose prompts may be closed, and your provider's logs would show them."
    return ""


def holds_only_the_fee(team: Team) -> bool:
    """Any tool can be given a price while a run is going."""
    return not (team.all_tools or team.pays_others)


def save(*, owner: User, url: str, key: str, now: datetime) -> ModelKey:
    if url not in {each.url for each in providers(owner)}:
        raise Refusal("Nothing was saved: this store takes no keys for that provider.")
    return model_keys.save(owner=owner, url=url, key=key, now=now)


def arrange(run: Run, order: Order) -> None:
    """For a run whose deal is struck, and that is not saved yet. Nothing is held for what the store cannot charge."""
    if not run.own_key_url:
        return
    if why := why_not(order.team, is_closed=order.is_closed, is_withheld=run.is_veiled):
        raise Refusal(f"{why} It cannot run on your own key.", field=FIELD)
    if run.own_key_url not in _listed():
        raise Refusal("This store takes no keys for that provider. Model keys lists those that it does.", field=FIELD)
    key = model_keys.kept_by(run.owner).filter(url=run.own_key_url).first()
    if not (key and model_keys.opened(key)):
        raise Refusal(f"You have no working key for {run.own_key_url}. Add one under Model keys.", field=FIELD)
    if holds_only_the_fee(order.team):
        run.unheld_micros = run.cap_micros - run.fee_micros


def require_the_fee(run: Run) -> None:
    """The ledger would advise a lower cap, which is no help where only the fee is held."""
    if run.unheld_micros and 0 <= (available := balance(run.wallet).available_micros) < run.fee_micros:
        fee, there = format_usd(run.fee_micros), format_usd(available)
        raise ShortWallet(f"The fee is {fee}, and the wallet has {there} available. Top it up.")


def supply_for(run: Run, stores: Supply) -> Supply:
    """A tier keeps the store's model if that is listed at the buyer's provider, and else takes the first that is."""
    if not run.own_key_url:
        return stores
    if not (listed := _listed().get(run.own_key_url)):
        return Supply("failed", f"The store no longer takes keys for {run.own_key_url}, so yours was not sent.", {})
    kept = {place: listed[each.spec.name] for place, each in stores.endpoints.items() if each.spec.name in listed}
    return Supply("ready", "", dict.fromkeys(TIERS, next(iter(listed.values()))) | kept)


def models_for(run: Run, supply: Supply, connections: Connections) -> dict[str, Model]:
    """`supply` is the one for this run."""
    if not run.own_key_url:
        return connections.models(supply.endpoints)
    fetch = partial(_fetch_key, run)
    return {place: OwnKeyModel(endpoint, fetch, connections) for place, endpoint in supply.endpoints.items()}


async def _fetch_key(run: Run) -> str:
    with lost_with_the_database():
        return await database.call(_key_of, run)


def _key_of(run: Run) -> str:
    if not (row := ModelKey.objects.filter(owner=run.owner_id, url=run.own_key_url).first()):
        raise ProviderError(Fault.PERMANENT, "you removed your own key. Add it again under Model keys, and continue")
    if not (key := model_keys.opened(row)):  # the store's fault, so it must not end as a refusal, which owes the fee
        raise ProviderError(Fault.PASSING, "the store can no longer decrypt your own key. Save it again")
    return key


def _listed() -> dict[str, Endpoints]:
    try:
        return tariffs.lineup().open_to_own_keys()
    except BadInput:  # `supply` reports faulty settings
        return {}
