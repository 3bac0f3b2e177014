"""What every page can show: the wallet and the inbox in the header, and the state of the model."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from marketplace.accounts.models import User
from marketplace.payments.notices import balance_of
from marketplace.runs import inbox, supply
from marketplace.web.signup import WELCOME_CREDIT_MICROS


def visitor(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) else None


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def store(request: HttpRequest) -> dict[str, Any]:
    return {
        "local_mode": settings.LOCAL_MODE,
        "welcome_credit_micros": WELCOME_CREDIT_MICROS,
        "supply": SimpleLazyObject(supply.current),
        "balance": SimpleLazyObject(lambda: balance_of(signed_in(request).party_id)),
        "inbox_count": SimpleLazyObject(lambda: inbox.waiting_for(signed_in(request)).count()),
    }
