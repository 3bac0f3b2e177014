"""The accounts that a wallet has, and the only routes that money can take between them."""

from dataclasses import dataclass

from django.db import models


class AccountKind(models.TextChoices):
    # The owner's.
    AVAILABLE = "available"  # below zero is a debt
    HELD = "held"  # the caps of live runs
    ESCROW = "escrow"  # bounties' rewards, and the stakes of entries
    STAKE = "stake"  # behind the owner's guarantees
    PLEDGED = "pledged"  # the part of the stake that live runs could lose
    EARNINGS = "earnings"  # matured; below zero is a debt
    PAYING_OUT = "paying_out"
    # The platform's.
    DEMO_SOURCE = "demo_source"
    STRIPE = "stripe"  # below zero by what came in
    FEES = "fees"  # paid from this wallet, and not yet shared out
    COMMISSION = "commission"
    MODEL_CHARGES = "model_charges"
    LOSSES = "losses"
    OWED_TO_PROVIDERS = "owed_to_providers"


class TransferKind(models.TextChoices):
    DEMO_GRANT = "demo_grant", "Demo credit"
    DEMO_RETURN = "demo_return", "Demo credit given up"
    DEMO_MOVE = "demo_move", "Demo credit moved"

    TOP_UP = "top_up", "Top-up"
    TOP_UP_REFUND = "top_up_refund", "Top-up refunded"
    TOP_UP_REFUND_FAILED = "top_up_refund_failed", "Refund failed and came back"
    DISPUTE = "dispute", "Top-up disputed"
    DISPUTE_ENDED = "dispute_ended", "Disputed money came back"
    WRITE_OFF = "write_off", "Debt written off"
    WRITE_OFF_RECOVERED = "write_off_recovered", "Written-off debt recovered"
    REMAINDER = "remainder", "Less than a cent given up"

    HOLD = "hold", "Cap held"
    CHARGE = "charge", "Charged"
    RELEASE = "release", "Unspent cap returned"
    LOSS = "loss", "Absorbed by the platform"
    CHARGE_REFUND = "charge_refund", "Charge refunded"

    FEE = "fee", "Fee"
    PURCHASE = "purchase", "Delivery bought"
    REWARD = "reward", "Reward paid"
    FEE_REFUND = "fee_refund", "Fee refunded"
    EARNING = "earning", "Earnings matured"
    EARNING_UNDONE = "earning_undone", "Earnings refunded"
    COMMISSION = "commission", "The store's share"
    COMMISSION_UNDONE = "commission_undone", "The store's share refunded"

    STAKE = "stake", "Staked"
    UNSTAKE = "unstake", "Stake taken back"
    PLEDGE = "pledge", "Pledged for a guaranteed run"
    UNPLEDGE = "unpledge", "Pledge returned"
    COVER = "cover", "Guarantee paid"
    COVER_REFUND = "cover_refund", "Guarantee refunded"

    ESCROW = "escrow", "Put in escrow"
    ESCROW_RETURN = "escrow_return", "Returned from escrow"
    FORFEIT = "forfeit", "Stake forfeited"

    PAYOUT = "payout", "Payout begun"
    PAYOUT_SENT = "payout_sent", "Payout sent"
    PAYOUT_SENT_LATE = "payout_sent_late", "Payout sent after all"
    PAYOUT_FAILED = "payout_failed", "Payout failed"
    PAYOUT_REVERSED = "payout_reversed", "Payout reversed"
    EARNINGS_KEPT = "earnings_kept", "Earnings moved to the wallet"
    EARNINGS_REPAID = "earnings_repaid", "Refunded earnings repaid"


@dataclass(frozen=True)
class Route:
    source: AccountKind
    destination: AccountKind
    crosses_wallets: bool = False


_A, _T = AccountKind, TransferKind
ROUTES = {
    _T.DEMO_GRANT: Route(_A.DEMO_SOURCE, _A.AVAILABLE),
    _T.DEMO_RETURN: Route(_A.AVAILABLE, _A.DEMO_SOURCE),
    _T.DEMO_MOVE: Route(_A.AVAILABLE, _A.AVAILABLE, crosses_wallets=True),
    _T.TOP_UP: Route(_A.STRIPE, _A.AVAILABLE),
    _T.TOP_UP_REFUND: Route(_A.AVAILABLE, _A.STRIPE),
    _T.TOP_UP_REFUND_FAILED: Route(_A.STRIPE, _A.AVAILABLE),
    _T.DISPUTE: Route(_A.AVAILABLE, _A.STRIPE),
    _T.DISPUTE_ENDED: Route(_A.STRIPE, _A.AVAILABLE),
    _T.WRITE_OFF: Route(_A.LOSSES, _A.AVAILABLE),
    _T.WRITE_OFF_RECOVERED: Route(_A.AVAILABLE, _A.LOSSES),
    _T.REMAINDER: Route(_A.AVAILABLE, _A.COMMISSION),
    _T.HOLD: Route(_A.AVAILABLE, _A.HELD),
    _T.CHARGE: Route(_A.HELD, _A.MODEL_CHARGES),
    _T.RELEASE: Route(_A.HELD, _A.AVAILABLE),
    _T.LOSS: Route(_A.LOSSES, _A.OWED_TO_PROVIDERS),
    _T.CHARGE_REFUND: Route(_A.LOSSES, _A.AVAILABLE),
    _T.FEE: Route(_A.HELD, _A.FEES),
    _T.PURCHASE: Route(_A.AVAILABLE, _A.FEES),
    _T.REWARD: Route(_A.ESCROW, _A.FEES),
    _T.FEE_REFUND: Route(_A.FEES, _A.AVAILABLE),
    _T.EARNING: Route(_A.FEES, _A.EARNINGS, crosses_wallets=True),
    _T.EARNING_UNDONE: Route(_A.EARNINGS, _A.FEES, crosses_wallets=True),
    _T.COMMISSION: Route(_A.FEES, _A.COMMISSION),
    _T.COMMISSION_UNDONE: Route(_A.COMMISSION, _A.FEES),
    _T.STAKE: Route(_A.AVAILABLE, _A.STAKE),
    _T.UNSTAKE: Route(_A.STAKE, _A.AVAILABLE),
    _T.PLEDGE: Route(_A.STAKE, _A.PLEDGED),
    _T.UNPLEDGE: Route(_A.PLEDGED, _A.STAKE),
    _T.COVER: Route(_A.PLEDGED, _A.MODEL_CHARGES),
    _T.COVER_REFUND: Route(_A.LOSSES, _A.STAKE),
    _T.ESCROW: Route(_A.AVAILABLE, _A.ESCROW),
    _T.ESCROW_RETURN: Route(_A.ESCROW, _A.AVAILABLE),
    _T.FORFEIT: Route(_A.ESCROW, _A.COMMISSION),
    _T.PAYOUT: Route(_A.EARNINGS, _A.PAYING_OUT),
    _T.PAYOUT_SENT: Route(_A.PAYING_OUT, _A.STRIPE),
    _T.PAYOUT_SENT_LATE: Route(_A.EARNINGS, _A.STRIPE),
    _T.PAYOUT_FAILED: Route(_A.PAYING_OUT, _A.EARNINGS),
    _T.PAYOUT_REVERSED: Route(_A.STRIPE, _A.EARNINGS),
    _T.EARNINGS_KEPT: Route(_A.EARNINGS, _A.AVAILABLE),
    _T.EARNINGS_REPAID: Route(_A.AVAILABLE, _A.EARNINGS),
}

OWNERS_ACCOUNTS = {
    _A.AVAILABLE: "Available",
    _A.HELD: "Held for runs",
    _A.ESCROW: "In escrow",
    _A.STAKE: "Staked",
    _A.PLEDGED: "Pledged",
    _A.EARNINGS: "Earnings",
    _A.PAYING_OUT: "Being paid out",
}

# What an owner chooses to spend. Money that is taken back from them can leave a debt instead.
NEVER_OVERDRAWS = (_T.HOLD, _T.PURCHASE, _T.STAKE, _T.ESCROW, _T.PAYOUT, _T.EARNINGS_KEPT)
NEVER_NEGATIVE = (_A.HELD, _A.ESCROW, _A.STAKE, _A.PLEDGED, _A.PAYING_OUT, _A.FEES)


def account_kinds() -> list[tuple[str, str]]:
    """Choices are given as functions, so that a new kind needs no migration."""
    return [(kind.value, str(kind.label)) for kind in AccountKind]


def transfer_kinds() -> list[tuple[str, str]]:
    return [(kind.value, str(kind.label)) for kind in TransferKind]
