import importlib
import queue
import re
import socket
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from allauth.mfa.models import Authenticator
from django.core.cache import cache
from django.core.mail import EmailMessage
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from agents_runtime.tools import keyring
from marketplace.accounts import mail, second_factor, standing, tokens
from marketplace.accounts.models import User
from marketplace.accounts.services import find_or_create_user
from tests.support.accounts import PASSWORD, code_for, give_password, reauthenticate, sign_up, turn_on_second_factor
from tests.support.mail import latest_link, latest_link_in_outbox

ADA = "ada@example.com"
NEW_PASSWORD = "another long phrase"


@pytest.fixture(autouse=True)
def _no_tries_counted():
    cache.clear()
    yield
    cache.clear()


def ada():
    return User.objects.get(email=ADA)


def is_signed_in(browser):
    return browser.get("/account").status_code == 200


def sign_in(address, password=PASSWORD):
    browser = Client()
    browser.post("/accounts/login/", {"login": address, "password": password})
    return browser


def reset_password(address):
    browser = Client()
    browser.post("/accounts/password/reset/", {"email": address})
    form = browser.get(latest_link_in_outbox(address)).url
    done = browser.post(form, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}, follow=True)
    assert "Your password is saved" in done.text


def works(token):
    return Client().get("/api/v1/wallet", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_signing_up_leads_straight_on_and_the_link_confirms_the_address():
    browser = sign_up(ADA)
    assert (browser.first_page.wsgi_request.path, standing.is_verified(ada())) == ("/", False)
    link = latest_link_in_outbox(ADA)
    browser.get(link)
    assert not standing.is_verified(ada())
    assert "Your address is confirmed" in browser.post(link, follow=True).text
    assert standing.is_verified(ada())
    assert "has been used" in browser.post(link).text


def test_the_owner_of_an_address_cannot_be_led_to_vouch_for_a_squatter(client, buyer):
    sign_up(ADA)
    link = latest_link_in_outbox(ADA)
    assert client.post(link).url.startswith("/accounts/login/")
    assert "for another account" in buyer.browser.post(link).text
    assert (standing.is_verified(ada()), is_signed_in(buyer.browser)) == (False, True)


def test_an_older_user_asks_for_the_link_but_not_without_end(buyer, mailoutbox):
    buyer.emailaddress_set.all().delete()
    assert "on its way" in buyer.browser.post("/account/confirmation", follow=True).text
    assert "Too many links" in buyer.browser.post("/account/confirmation", follow=True).text
    assert len(mailoutbox) == 1
    buyer.browser.post(latest_link_in_outbox(buyer.email))
    assert standing.is_verified(buyer)


def test_a_dead_mail_server_breaks_nothing_and_is_named(settings, client):
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = never_listening.getsockname()
        browser = sign_up(ADA)
        reset = client.post("/accounts/password/reset/", {"email": ADA}, follow=True)
    assert is_signed_in(browser)
    assert "mail is not working" in browser.first_page.text
    assert "mail is not working" in reset.text


def test_a_silent_mail_server_keeps_nobody_waiting_and_few_messages_wait_for_it(monkeypatch):
    answers, sent = threading.Event(), queue.Queue()
    monkeypatch.setattr(EmailMessage, "send", lambda message: sent.put((answers.wait(60), message.to)))
    monkeypatch.setattr(mail, "WAIT_S", 0)
    monkeypatch.setattr(mail, "_places", threading.Semaphore(1))
    assert "on its way" in sign_up(ADA).first_page.text
    assert "mail is not working" in sign_up("grace@example.com").first_page.text
    answers.set()
    assert sent.get(timeout=60) == (True, [ADA])


def test_only_a_local_store_says_where_its_mail_went(settings, tmp_path):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = tmp_path / "mail"
    browser = sign_up(ADA)
    assert f"newest file in {tmp_path}/mail" in browser.first_page.text
    browser.post(latest_link(SimpleNamespace(home=tmp_path), ADA))
    assert standing.is_verified(ada())
    settings.LOCAL_MODE = False
    page = sign_up("grace@example.com").first_page.text
    assert ("has no mail server" in page, str(tmp_path) in page) == (True, False)


def test_a_reset_does_not_tell_whether_an_address_has_an_account(buyer):
    def told(address):
        page = Client().post("/accounts/password/reset/", {"email": address}, follow=True)
        return page.text.replace(address, "ADDRESS")

    assert told(buyer.email) == told("nobody@example.com")


def test_the_command_line_vouches_only_for_those_it_creates():
    assert standing.is_verified(find_or_create_user(email="grace@example.com"))
    sign_up(ADA)
    assert not standing.is_verified(find_or_create_user(email=ADA))


@pytest.mark.parametrize("was_verified", [False, True])
def test_a_reset_evicts_a_squatter_and_leaves_an_owner_their_second_factor(was_verified):
    earlier = sign_up(ADA)
    if was_verified:
        earlier.post(latest_link_in_outbox(ADA))
    _, recovery_codes = turn_on_second_factor(earlier)
    token, half_way = tokens.create(user=ada(), name="mine"), sign_in(ADA)
    reset_password(ADA)
    half_way.post("/accounts/2fa/authenticate/", {"code": recovery_codes[0]})
    assert (is_signed_in(earlier), is_signed_in(half_way)) == (False, False)
    assert (works(token), second_factor.is_on(ada())) == (was_verified, was_verified)
    assert is_signed_in(sign_in(ADA, NEW_PASSWORD)) != was_verified
    assert standing.is_verified(ada())


def test_a_first_password_keeps_the_tokens_from_the_command_line(buyer):
    buyer.emailaddress_set.update(verified=False)
    reset_password(buyer.email)
    assert works(buyer.token)


def test_changing_the_password_ends_other_sessions_and_is_announced(mailoutbox):
    here, there = sign_up(ADA), sign_in(ADA)
    turn_on_second_factor(here)
    assert len(mailoutbox) == 1  # nothing is announced to an address that may be a stranger's
    here.post(latest_link_in_outbox(ADA))
    change = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    assert here.post("/accounts/password/change/", change).url == "/account"
    assert (is_signed_in(here), is_signed_in(there)) == (True, False)
    assert "If it was not you" in mailoutbox[-1].body


def test_an_address_changes_only_when_the_new_one_is_confirmed(buyer, person, mailoutbox):
    give_password(buyer)
    old = buyer.email
    assert buyer.browser.post("/accounts/email/", {"email": ADA}).url.startswith("/accounts/reauthenticate/")
    turn_on_second_factor(buyer.browser)
    buyer.browser.post("/accounts/email/", {"email": " Ada@Example.com "})
    link = latest_link_in_outbox(ADA)
    Client().post("/accounts/password/reset/", {"email": ADA})
    assert "/reset/key/" not in mailoutbox[-1].body  # it may have been mistyped
    assert "for another account" in person().browser.post(link).text
    assert ADA in buyer.browser.get(link).text
    assert not User.objects.filter(email=ADA).exists()
    buyer.browser.post(link)
    assert (ada(), standing.is_verified(ada()), mailoutbox[-1].to) == (buyer, True, [old])
    assert "has been used" in buyer.browser.post(link).text
    assert is_signed_in(sign_up(old))


def test_asking_for_an_address_neither_reserves_it_nor_tells_if_it_is_taken(buyer):
    give_password(buyer)
    reauthenticate(buyer.browser)
    buyer.browser.post("/accounts/email/", {"email": ADA})
    link = latest_link_in_outbox(ADA)
    assert is_signed_in(sign_up(ADA))
    cache.clear()
    assert buyer.browser.post("/accounts/email/", {"email": ADA}).url == "/account"
    assert "Another account has" in buyer.browser.post(link).text
    assert standing.is_verified(User.objects.get(email=buyer.email))


def test_signing_in_takes_a_code_and_each_code_works_once():
    secret, recovery_codes = turn_on_second_factor(sign_up(ADA))
    for code in (code_for(secret), recovery_codes[0]):
        for is_first_use in (True, False):
            browser = sign_in(ADA)
            assert not is_signed_in(browser)
            browser.post("/accounts/2fa/authenticate/", {"code": code})
            assert is_signed_in(browser) == is_first_use


def test_a_second_factor_is_sealed_and_follows_the_vaults_key(monkeypatch):
    secret, recovery_codes = turn_on_second_factor(sign_up(ADA))
    stored = Authenticator.objects.get(type="totp").data["secret"]
    assert (secret in stored, keyring.decrypt(stored)) == (False, secret)
    old, new = keyring.keys()[0], "k" * 32
    monkeypatch.setenv(keyring.SETTING, new)
    assert sign_in(ADA).post("/accounts/2fa/authenticate/", {"code": recovery_codes[0]}).status_code == 503
    with pytest.raises(CommandError, match="no key opens: 2"):
        call_command("rotate_vault_key")
    monkeypatch.setenv(keyring.SETTING, f"{new},{old}")
    call_command("rotate_vault_key")
    monkeypatch.setenv(keyring.SETTING, new)
    browser = sign_in(ADA)
    browser.post("/accounts/2fa/authenticate/", {"code": recovery_codes[0]})
    assert is_signed_in(browser)
    call_command("remove_second_factor", ADA)
    assert is_signed_in(sign_in(ADA))


def test_a_token_takes_the_password_is_shown_once_and_can_be_revoked(person):
    browser = sign_up(ADA)
    assert browser.post("/account/tokens", {"name": "<b>build</b>"}).url.startswith("/accounts/reauthenticate/")
    assert not ada().tokens.exists()
    page = browser.post("/accounts/reauthenticate/", {"password": PASSWORD, "next": "/account/tokens"})
    token = re.search(r'id="new-token"[^>]*>(\S+)<', page.text)[1]
    assert ("no-store" in page["Cache-Control"], "<b>" in page.text) == (True, False)
    assert works(token)
    listed = browser.get("/account/tokens").text
    assert (token in listed, "last used" in listed) == (False, True)
    revoke = f"/account/tokens/{ada().tokens.get().pk}/revoke"
    assert person().browser.post(revoke).status_code == 404
    browser.post(revoke)
    assert not works(token)


def test_use_of_a_token_is_written_at_most_once_a_minute(buyer):
    for age, is_written in [(timedelta(seconds=1), False), (timedelta(minutes=2), True)]:
        then = timezone.now() - age
        buyer.tokens.update(last_used_at=then)
        assert works(buyer.token)
        assert (buyer.tokens.get().last_used_at > then) == is_written


def test_bad_names_and_too_many_tokens_are_refused(buyer):
    give_password(buyer)
    reauthenticate(buyer.browser)
    tokens.create(user=buyer, name="build")
    for name, cause in [
        (" ", "Give it a name"),
        ("a\0", "cannot be shown"),
        ("x" * 61, "at most 60"),
        ("build", "named"),
    ]:
        assert cause in buyer.browser.post("/account/tokens", {"name": name}).text
    for _ in range(tokens.MAX_TOKENS - 2):
        tokens.issue(user=buyer)
    page = buyer.browser.post("/account/tokens", {"name": "one more"})
    assert (page.status_code, 'value="one more"' in page.text, buyer.tokens.count()) == (409, True, tokens.MAX_TOKENS)


def test_links_lead_to_the_public_address(settings, client):
    settings.PUBLIC_URL = "https://store.example.com"
    sign_up(ADA)
    assert latest_link_in_outbox(ADA).startswith("https://store.example.com/accounts/confirm-email/")
    client.post("/accounts/password/reset/", {"email": ADA})
    assert latest_link_in_outbox(ADA).startswith("https://store.example.com/accounts/password/reset/key/")


@pytest.mark.parametrize("junk", ["a\0b", "9" * 5_000])
def test_junk_in_any_field_or_link_is_refused(buyer, junk):
    give_password(buyer)
    reauthenticate(buyer.browser)
    form = dict.fromkeys(["email", "login", "password", "password1", "oldpassword", "code", "name"], junk)
    in_url = junk[:40].replace("\0", "%00")
    buyer.browser.get("/accounts/2fa/totp/activate/")
    for page in ["email", "password/change", "password/reset", "reauthenticate", "2fa/totp/activate"]:
        assert 'class="errorlist"' in buyer.browser.post(f"/accounts/{page}/", form).text
    for page in ["login", "signup"]:
        assert 'class="errorlist"' in Client().post(f"/accounts/{page}/", form).text
    assert "nothing was deleted" in buyer.browser.post("/account/delete", form).text
    assert "has expired" in buyer.browser.post(f"/account/address/{in_url}").text
    assert "has expired" in buyer.browser.get(f"/accounts/password/reset/key/{'z' * 40}-{in_url}/").text
    assert buyer.browser.post(f"/account/tokens/{in_url}/revoke").status_code == 404


def test_an_upgrade_leaves_each_account_one_address(buyer, person):
    emptied = person()
    User.objects.filter(pk=emptied.pk).update(email="")
    buyer.emailaddress_set.create(email="mistyped@example.com")
    migration = importlib.import_module("marketplace.accounts.migrations.0004_one_address_each")
    with connection.cursor() as cursor:
        for statement in migration.Migration.operations[0].sql:
            cursor.execute(statement)
    kept = set(User.objects.values_list("email", "emailaddress__email"))
    assert kept == {(each.email, each.email) for each in (buyer, emptied)}
