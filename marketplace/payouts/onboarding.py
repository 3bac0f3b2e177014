"""A creator's connected account: made once, then filled in on Stripe's own pages."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models.functions import Now

from marketplace import gateway
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.ledger import services as ledger
from marketplace.payouts import queries
from marketplace.payouts.models import ConnectedAccount
from marketplace.refusals import Conflict

# A key replays a failure for a day. At worst a new one leaves an empty account that no link was ever made for.
KEY_LASTS = timedelta(hours=1)

logger = logging.getLogger(__name__)


def link(*, user: User, refresh_url: str, return_url: str) -> str:
    """A new one each time, since each works once and only for minutes."""
    standing.require_verified(user, to="set up payouts")
    with _asking_stripe():
        account = _made_for(user)
        return gateway.onboarding_link(account_id=account.stripe_id, refresh_url=refresh_url, return_url=return_url)


def dashboard_link(*, user: User) -> str:
    standing.require_unsuspended(user)
    with _asking_stripe():
        return gateway.dashboard_link(require_account(user).stripe_id)


def check(*, user: User) -> bool:
    """Whether they can be paid. Only Stripe knows: coming back from its pages proves nothing."""
    with _asking_stripe():
        return refresh(require_account(user))


def refresh(account: ConnectedAccount) -> bool:
    is_ready = gateway.can_be_paid(account.stripe_id)
    ConnectedAccount.objects.filter(pk=account.pk).update(is_ready=is_ready)
    return is_ready


def require_account(user: User) -> ConnectedAccount:
    _require_payments()
    if not (account := queries.account_of(ledger.wallet_of(user.party))):
        raise Conflict("Set up payouts first.")
    return account


def _made_for(user: User) -> ConnectedAccount:
    _require_payments()
    account, _ = ConnectedAccount.objects.get_or_create(wallet=ledger.wallet_of(user.party), mode=gateway.mode())
    unmade = ConnectedAccount.objects.filter(pk=account.pk, stripe_id="")
    unmade.filter(key_made_at__lt=Now() - KEY_LASTS).update(key=uuid.uuid4(), key_made_at=Now())
    account.refresh_from_db()
    if not account.stripe_id:
        try:
            made = gateway.create_account(key=f"account:{account.key}", reference=str(account.wallet), email=user.email)
        except gateway.Refused:
            unmade.filter(key=account.key).update(key=uuid.uuid4(), key_made_at=Now())
            raise
        unmade.update(stripe_id=made)
        account.refresh_from_db()
    return account


def _require_payments() -> None:
    if gateway.mode() is gateway.Mode.OFF:
        raise Conflict("This store is not connected to Stripe, so it cannot pay out. Ask its operator.")


@contextmanager
def _asking_stripe() -> Iterator[None]:
    try:
        yield
    except gateway.Refused as error:
        raise Conflict(f"Stripe refused: {error}") from error
    except gateway.Unknown as error:
        logger.warning("Stripe gave no answer about a connected account: %s", error)
        raise Conflict("Stripe did not answer, and no money has moved. Try again in a while.") from error
