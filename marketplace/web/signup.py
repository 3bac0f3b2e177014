from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.utils import passthrough_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse

from agents_runtime.core.money import MICROS_PER_USD
from marketplace.accounts.models import User
from marketplace.accounts.services import enrol
from marketplace.ledger import services as ledger

WELCOME_CREDIT_MICROS = 10 * MICROS_PER_USD


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    """Gives a new user a wallet, with demo credit in local mode."""

    @transaction.atomic
    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        try:
            enrol(super().save_user(request, user, form, commit=False))
        except IntegrityError as error:  # the form was sent twice, and both passed its check for a free address
            messages.info(request, "That account has just been made. Sign in to it.")
            login = passthrough_next_redirect_url(request, reverse("account_login"), "next")
            raise ImmediateHttpResponse(redirect(login)) from error
        if settings.LOCAL_MODE:
            wallet = ledger.wallet_of(user.party)
            ledger.grant_demo_credit(wallet=wallet, amount_micros=WELCOME_CREDIT_MICROS, reference=f"welcome:{user.pk}")
        return user
