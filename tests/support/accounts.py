"""People with passwords, for the tests that run Django in this process."""

import time

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.test import Client

PASSWORD = "a long passphrase"


def sign_up(address):
    browser = Client()
    browser.first_page = browser.post("/accounts/signup/", {"email": address, "password1": PASSWORD}, follow=True)
    return browser


def give_password(user):
    user.set_password(PASSWORD)
    user.save()
    user.browser.force_login(user)


def reauthenticate(browser):
    assert browser.post("/accounts/reauthenticate/", {"password": PASSWORD}).status_code == 302


def code_for(secret):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30))


def turn_on_second_factor(browser):
    """Returns the key that the app was given, and the recovery codes."""
    reauthenticate(browser)
    secret = browser.get("/accounts/2fa/totp/activate/").context["form"].secret
    page = browser.post("/accounts/2fa/totp/activate/", {"code": code_for(secret)}, follow=True)
    return secret, page.context["unused_codes"]
