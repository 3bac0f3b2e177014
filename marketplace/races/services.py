"""Starting a race, and stopping one."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import transaction

from agents_runtime.core.money import format_usd
from agents_runtime.engine.terms import Terms
from agents_runtime.verify.acceptance import NO_CHECKS, Acceptance
from marketplace.accounts import services as accounts
from marketplace.accounts.models import User
from marketplace.catalog.models import Version
from marketplace.ledger import services as ledger
from marketplace.ledger.queries import balance
from marketplace.organisations.models import Organisation
from marketplace.pricing.prices import Price
from marketplace.races import queries
from marketplace.races.models import SIDES, Race
from marketplace.refusals import NoModel, Refusal, ShortWallet
from marketplace.runs import paying
from marketplace.runs import services as runs
from marketplace.runs.models import Run


@dataclass(frozen=True)
class Entrant:
    version: Version
    cap_micros: int
    terms: Terms = field(default_factory=Terms)  # its inputs and grants
    price: Price | None = None  # the one that the buyer saw


def start(
    *,
    user: User,
    goal: str,
    first: Entrant,
    second: Entrant,
    checks: Acceptance = NO_CHECKS,
    organisation: Organisation | None = None,
    idempotency_key: str = "",
) -> Race:
    """Both runs start or neither does. A refusal about one team names it, and has a field such as `first.inputs`."""
    if first.version.listing_id == second.version.listing_id:
        raise Refusal("A race needs two different teams.", field="second.team")
    names = dict(zip(SIDES, queries.names_of([first.version, second.version]), strict=True))
    prepared = {}
    for side, entrant in zip(SIDES, (first, second), strict=True):
        with _about(side, names[side]):
            prepared[side] = runs.prepare(
                user=user,
                version=entrant.version,
                goal=goal,
                cap_micros=entrant.cap_micros,
                terms=entrant.terms.model_copy(update={"checks": checks}),
                organisation=organisation,
                idempotency_key=_key_for(side, idempotency_key),
                price=entrant.price,
            )
    with transaction.atomic():
        _make_room(user, organisation, [each.run for each in prepared.values()])
        started = {}
        for side, each in prepared.items():
            with _about(side, names[side]):
                started[side] = runs.admit(each)
        return Race.objects.get_or_create(first=started["first"], second=started["second"])[0]


def stop(*, race: Race) -> None:
    """Safe to repeat. No transaction locks both runs, since ending one locks the wallet."""
    for run in race.runs:
        runs.stop(run=run)


def _key_for(side: str, key: str) -> str:
    """A race is as idempotent as its two runs."""
    return key and f"race:{side}:{hashlib.sha256(ascii(key).encode()).hexdigest()}"


def _make_room(user: User, organisation: Organisation | None, both: list[Run]) -> None:
    """Takes the locks of both launches in one order. Either launch alone would speak of only its own cap."""
    accounts.lock(user)
    wallet, key = both[0].wallet, both[0].idempotency_key
    if key and user.runs.filter(idempotency_key=key).exists():  # a repeat, which holds nothing more
        return
    ledger.lock_in_order(*filter(None, {wallet, *(run.guarantor for run in both)}))
    total_micros = sum(run.held_micros for run in both)
    if organisation:
        paying.require_allowance(user, organisation, total_micros, called="The two caps come to")
    if 0 <= (available := balance(wallet).available_micros) < total_micros:  # the ledger words a debt
        raise ShortWallet(
            f"The two caps come to {format_usd(total_micros)}, and the wallet has {format_usd(available)} available. "
            "Lower a cap, or add credit.",
            field="cap_micros",
            party_id=wallet.party_id,
        )


@contextmanager
def _about(side: str, name: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.field != "goal" and not isinstance(refusal, NoModel | ShortWallet):
            refusal.args = (f"{name}: {refusal}",)
            if refusal.field != "checks":
                refusal.field = f"{side}.{refusal.field or 'team'}"
        raise
