"""Where the store departs from allauth's ways."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import ResetPasswordKeyForm
from allauth.account.utils import passthrough_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.shortcuts import redirect, render
from django.urls import reverse

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.money import MICROS_PER_USD
from marketplace.accounts import addresses, mail, second_factor, standing
from marketplace.accounts.models import User
from marketplace.accounts.services import enrol
from marketplace.ledger import services as ledger
from marketplace.web import mailing

WELCOME_CREDIT_MICROS = 10 * MICROS_PER_USD
_WITH_A_LINK = {
    "account/email/email_confirmation": "A link to confirm your address",
    "account/email/email_confirmation_signup": "A link to confirm your address",
    "account/email/new_address": "A link to confirm your new address",
    # These two read alike, so that the page does not tell whether an address has an account.
    "account/email/password_reset_key": "A message",
    "account/email/unknown_account": "A message",
}

logger = logging.getLogger(__name__)


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    @transaction.atomic
    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        """Gives a new user a wallet, with demo credit in local mode."""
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

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        is_sent = mail.send(self.render_mail(template_prefix, email, context))
        if what := _WITH_A_LINK.get(template_prefix):
            mailing.tell(self.request, what, to=email, is_sent=is_sent)

    def send_notification_mail(self, template_prefix: str, user: User, *args: Any, **kwargs: Any) -> None:
        if standing.is_verified(user):  # else anyone could flood a stranger, by changing a password over and over
            super().send_notification_mail(template_prefix, user, *args, **kwargs)

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        return mailing.link(request, super().get_email_confirmation_url(request, emailconfirmation))

    def get_reset_password_from_key_url(self, key: str) -> str:
        return mailing.link(self.request, super().get_reset_password_from_key_url(key))

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")


class NewPasswordForm(ResetPasswordKeyForm):  # type: ignore[misc]
    def save(self) -> None:
        addresses.reset_password(user=self.user, password=self.cleaned_data["password1"])


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def encrypt(self, text: str) -> str:
        try:
            return second_factor.seal(text)
        except Unavailable as error:
            raise self._unavailable(error) from error

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return second_factor.unseal(encrypted_text)
        except Unavailable as error:
            raise self._unavailable(error) from error

    def _unavailable(self, error: Unavailable) -> Exception:
        logger.error("A second factor cannot be used: %s", error)
        return ImmediateHttpResponse(render(self.request, "mfa/unavailable.html", status=503))  # type: ignore[no-any-return]
