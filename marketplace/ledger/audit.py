"""Checks the ledger against itself."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import F, Sum

from marketplace.ledger.kinds import ROUTES
from marketplace.ledger.models import Account, Transfer


def faults() -> Iterator[str]:
    moved: Counter[int] = Counter()
    for end, sign in (("destination", 1), ("source", -1)):
        for account_id, total in Transfer.objects.values_list(end).annotate(total=Sum("amount_micros")):
            moved[account_id] += sign * total
    totals: Counter[str] = Counter()
    for account in Account.objects.select_related("wallet").iterator():
        totals[account.wallet.currency] += account.balance_micros
        if account.balance_micros != moved[account.pk]:
            yield f"{account} shows {account.balance_micros} micros, but its transfers come to {moved[account.pk]}."
    for currency, total in totals.items():
        if total:
            yield f"The {currency} accounts add up to {total} micros, not zero."
    for transfer in Transfer.objects.exclude(source__wallet__currency=F("destination__wallet__currency")):
        yield f"The transfer {transfer} mixes demo and real money."
    between_wallets = Transfer.objects.exclude(source__wallet=F("destination__wallet"))
    for transfer in between_wallets.exclude(kind__in=[kind for kind, route in ROUTES.items() if route.crosses_wallets]):
        yield f"The transfer {transfer} leaves its wallet, as none of its kind may."
    taken = Transfer.objects.values_list("kind", "source__kind", "destination__kind").distinct()
    for kind, source, destination in set(taken) - {(kind, r.source, r.destination) for kind, r in ROUTES.items()}:
        yield f"A transfer of the kind {kind} goes from {source} to {destination}, which is not its route."
