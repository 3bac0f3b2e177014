"""What must be true of a wallet before its owner can go."""

from agents_runtime.core.money import format_usd
from marketplace import gateway
from marketplace.accounts.models import Party
from marketplace.ledger import queries as balances
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.ledger.models import Currency
from marketplace.payments.models import TopUp


def obstacles(party: Party, wallet_name: str) -> list[str]:
    found = []
    if (micros := balances.real_money_of(party)) < 0:
        found.append(
            f"{wallet_name} owes {format_usd(-micros)} of real money. Add that much credit, or ask the store's "
            "operator to write it off."
        )
    elif micros >= gateway.MICROS_PER_CENT:
        found.append(
            f"{wallet_name} holds {format_usd(micros)} of real money. Open each top-up on the wallet's page to have "
            "it refunded, and spend whatever did not come from one."
        )
    real = TopUp.objects.filter(wallet__party=party, wallet__currency=Currency.USD)
    if count := real.filter(mode__in=(gateway.Mode.LIVE, gateway.mode())).exclude(due_at=None).count():
        found.append(
            f"{wallet_name} has top-ups with a payment, refund or dispute under way ({count:,}). Cancel any that is "
            "not paid yet, and wait for the rest."
        )
    return found


def give_up_remainder(party: Party) -> None:
    """Less than a cent cannot be refunded. The caller holds the wallet's lock."""
    if 0 < (micros := balances.real_money_of(party)) < gateway.MICROS_PER_CENT:
        wallet = party.wallets.get(currency=Currency.USD)
        ledger.post(TransferKind.REMAINDER, wallet=wallet, amount_micros=micros, reference=f"leaving:{wallet.pk}")
