from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest

from agents_runtime.core.money import MICROS_PER_USD
from marketplace.accounts.models import User
from marketplace.accounts.services import enrol
from marketplace.ledger import services as ledger

WELCOME_CREDIT_MICROS = 10 * MICROS_PER_USD


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    """Gives a new user a wallet, with demo credit in local mode."""

    @transaction.atomic
    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        enrol(super().save_user(request, user, form, commit=False))
        if settings.LOCAL_MODE:
            wallet = ledger.wallet_of(user.party)
            ledger.grant_demo_credit(wallet=wallet, amount_micros=WELCOME_CREDIT_MICROS, reference=f"welcome:{user.pk}")
        return user
