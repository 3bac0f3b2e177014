"""Every way that money moves. Each is safe to repeat: a transfer's key says that it has already happened."""

from django.conf import settings
from django.db import transaction

from agents_runtime.core.money import MAX_MICROS, format_usd
from marketplace.accounts.models import Party
from marketplace.ledger.kinds import NEVER_NEGATIVE, NEVER_OVERDRAWS, ROUTES, AccountKind, TransferKind
from marketplace.ledger.models import Account, Currency, Transfer, Wallet
from marketplace.refusals import Conflict, Refusal, ShortWallet


def wallet_of(party: Party) -> Wallet:
    """The wallet that this store spends from: play money in local mode, real money otherwise."""
    return Wallet.objects.get_or_create(party=party, currency=Currency.in_use())[0]


def counterpart(wallet: Wallet, party_id: int) -> Wallet:
    """Someone else's wallet for the same kind of money."""
    return Wallet.objects.get_or_create(party_id=party_id, currency=wallet.currency)[0]


def lock(wallet: Wallet) -> None:
    """Puts this transaction in line behind any other that is moving the wallet's money."""
    Wallet.objects.select_for_update(no_key=True).get(pk=wallet.pk)


def lock_in_order(*wallets: Wallet) -> None:
    for wallet in sorted(wallets, key=lambda wallet: wallet.pk):
        lock(wallet)


@transaction.atomic
def grant_demo_credit(*, wallet: Wallet, amount_micros: int, reference: str) -> None:
    if not (settings.LOCAL_MODE and wallet.is_demo):
        raise Refusal("Demo credit exists only in local mode.")
    if not 0 <= amount_micros <= MAX_MICROS:
        raise Refusal(f"Demo credit is between $0 and {format_usd(MAX_MICROS)}.")
    lock(wallet)
    _post(wallet, Transfer.Kind.DEMO_GRANT, amount_micros, reference)


@transaction.atomic
def give_up_demo_credit(*, party: Party, reference: str) -> None:
    for wallet in party.wallets.filter(currency=Currency.DEMO):
        lock(wallet)
        if (available := _account(wallet, Account.Kind.AVAILABLE).balance_micros) > 0:
            _post(wallet, Transfer.Kind.DEMO_RETURN, available, reference)


@transaction.atomic
def move_demo_credit(*, source: Wallet, destination: Wallet, amount_micros: int, reference: str) -> None:
    if not (source.is_demo and destination.is_demo):
        raise Refusal("Only demo credit can be moved from one wallet to another.")
    if amount_micros <= 0:
        raise Refusal("Give an amount above $0.", field="amount")
    lock_in_order(source, destination)
    available = _account(source, Account.Kind.AVAILABLE).balance_micros
    if available < amount_micros and not _find(Transfer.Kind.DEMO_MOVE, reference):
        raise ShortWallet(f"Your wallet has {format_usd(available)} available. Move that or less.", field="amount")
    _post(source, Transfer.Kind.DEMO_MOVE, amount_micros, reference, to=destination)


@transaction.atomic
def hold(*, wallet: Wallet, amount_micros: int, reference: str) -> None:
    lock(wallet)
    available = _account(wallet, Account.Kind.AVAILABLE).balance_micros
    if available < amount_micros and not _find(Transfer.Kind.HOLD, reference):
        if available < 0:
            owes = f"Your wallet owes {format_usd(-available)}. Top it up first."
            raise ShortWallet(owes, field="cap_micros", party_id=wallet.party_id)
        raise ShortWallet(
            f"The cap is {format_usd(amount_micros)}, and your wallet has {format_usd(available)} available. "
            "Lower the cap, or add credit.",
            field="cap_micros",
            party_id=wallet.party_id,
        )
    _post(wallet, Transfer.Kind.HOLD, amount_micros, reference)


@transaction.atomic
def settle(
    *, wallet: Wallet, reference: str, charged_micros: int, absorbed_micros: int = 0, paid_on_micros: int = 0
) -> None:
    """Closes a hold: the charge goes to the platform, and what was not `paid_on` to others goes back to the wallet."""
    lock(wallet)
    held = _find(Transfer.Kind.HOLD, reference)
    if held is None or held.source.wallet_id != wallet.pk:
        raise Conflict(f"{wallet} holds nothing for {reference}.")
    if not 0 <= charged_micros <= held.amount_micros - paid_on_micros:
        raise Conflict(f"{format_usd(charged_micros + paid_on_micros)} is outside the hold for {reference}.")
    _post(wallet, Transfer.Kind.CHARGE, charged_micros, reference)
    _post(wallet, Transfer.Kind.RELEASE, held.amount_micros - charged_micros - paid_on_micros, reference)
    _post(wallet, Transfer.Kind.LOSS, absorbed_micros, reference)


@transaction.atomic
def post(kind: TransferKind, *, wallet: Wallet, amount_micros: int, reference: str, to: Wallet | None = None) -> None:
    """Moves money along the kind's route, once for each reference. A caller that uses more wallets locks them first."""
    lock_in_order(*{wallet, to or wallet})
    if (kind in NEVER_OVERDRAWS or ROUTES[kind].source in NEVER_NEGATIVE) and not _find(kind, reference):
        there = _account(wallet, ROUTES[kind].source).balance_micros
        if amount_micros and there < amount_micros:
            raise ShortWallet(f"That takes {format_usd(amount_micros)}, and there is {format_usd(max(there, 0))}.")
    _post(wallet, kind, amount_micros, reference, to)


def _post(wallet: Wallet, kind: TransferKind, amount_micros: int, reference: str, to: Wallet | None = None) -> None:
    to, route = to or wallet, ROUTES[kind]
    assert route.crosses_wallets or to == wallet
    if earlier := _find(kind, reference):
        posted = earlier.source.wallet_id, earlier.destination.wallet_id, earlier.amount_micros
        if posted != (wallet.pk, to.pk, amount_micros):
            raise Conflict(f"{earlier.key} was already posted, with another wallet or amount.")
    elif amount_micros:
        Transfer.objects.create(
            key=_key(kind, reference),
            kind=kind,
            source=_account(wallet, route.source),
            destination=_account(to, route.destination),
            amount_micros=amount_micros,
            reference=reference,
        )


def _find(kind: TransferKind, reference: str) -> Transfer | None:
    return Transfer.objects.select_related("source", "destination").filter(key=_key(kind, reference)).first()


def _key(kind: TransferKind, reference: str) -> str:
    return f"{reference}:{kind}"


def _account(wallet: Wallet, kind: AccountKind) -> Account:
    return Account.objects.get_or_create(wallet=wallet, kind=kind)[0]
