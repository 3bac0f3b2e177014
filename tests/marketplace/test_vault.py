import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from agents_runtime.tools import keyring, secrets
from agents_runtime.tools.secrets import Secret
from marketplace.vault.models import SealedSecret
from marketplace.vault.queries import secrets_of

KEY = "sk-0123456789"


def save(user, **typed):
    response = user.browser.post("/secrets", {"host": "api.test", "header": "X-Key", "value": KEY} | typed, follow=True)
    assert KEY not in response.text
    return response


def test_a_secret_is_added_replaced_and_deleted_by_its_owner_alone(person):
    owner, stranger = person(), person()
    assert "Saved X-Key for api.test" in save(owner, value="an-older-key").text
    assert "Replaced X-Key for api.test" in save(owner, host="API.test", header="x-key").text
    row = SealedSecret.objects.get()
    assert KEY not in str(vars(row))
    assert (secrets_of(owner), secrets_of(stranger)) == ([Secret("api.test", "X-Key", KEY)], [])
    assert "You keep no secrets yet" in stranger.browser.get("/secrets").text
    assert Client().get("/secrets").status_code == 302
    assert stranger.browser.post(f"/secrets/{row.pk}/delete").status_code == 404
    owner.browser.post(f"/secrets/{row.pk}/delete")
    assert secrets_of(owner) == []


def test_a_refusal_keeps_what_was_typed_except_the_value(buyer, monkeypatch):
    refused = save(buyer, host='a.test/"><b>')
    assert (refused.status_code, refused.context["refusal"].field) == (400, "host")
    assert 'value="a.test/&quot;&gt;&lt;b&gt;"' in refused.text
    assert save(buyer, value="short").context["refusal"].field == "value"
    monkeypatch.setattr(secrets, "MAX_SECRETS", 1)
    assert [save(buyer, host=host).status_code for host in ("a.test", "b.test", "a.test")] == [200, 400, 200]
    monkeypatch.setenv(keyring.SETTING, "too short")
    assert "Nothing was saved" in save(buyer, host="a.test").text


@pytest.mark.parametrize("column", ["owner", "host", "header"])
def test_editing_a_row_cannot_send_its_secret_elsewhere(person, column):
    owner, thief = person(), person()
    save(owner)
    SealedSecret.objects.update(**{column: thief if column == "owner" else "thief.test"})
    assert secrets_of(owner) == secrets_of(thief) == []


def test_the_key_is_rotated_and_a_lost_one_is_reported(buyer, monkeypatch):
    save(buyer)
    call_command("rotate_vault_key")
    from_file, chosen = keyring.keys()[0], "k" * 32
    monkeypatch.setenv(keyring.SETTING, chosen)
    assert secrets_of(buyer) == []
    assert "can no longer decrypt" in buyer.browser.get("/secrets").text
    with pytest.raises(CommandError, match="no key opens: 1"):
        call_command("rotate_vault_key")
    monkeypatch.setenv(keyring.SETTING, f"{chosen},{from_file}")
    call_command("rotate_vault_key")
    monkeypatch.setenv(keyring.SETTING, chosen)
    assert [secret.value for secret in secrets_of(buyer)] == [KEY]
