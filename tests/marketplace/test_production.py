import secrets
import subprocess
import sys

import pytest
from django.test import Client

from agents_runtime.core.errors import BadInput
from marketplace.config import storage
from tests.support.accounts import give_password
from tests.support.commands import environment


def test_djangos_checks_for_deployment_find_nothing():
    production = {
        "AGENTSTORE_MODE": "production",
        "AGENTSTORE_URL": "https://store.example",
        "AGENTSTORE_SECRET_KEY": secrets.token_urlsafe(48),
        "DJANGO_SETTINGS_MODULE": "marketplace.config.settings",
    }
    argv = [sys.executable, "-m", "django", "check", "--deploy"]
    done = subprocess.run(argv, env=environment(**production), capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("System check identified no issues (0 silenced).\n", "")


def test_only_a_request_that_the_proxy_calls_plain_is_sent_to_https(settings):
    settings.SECURE_SSL_REDIRECT, settings.SECURE_HSTS_SECONDS = True, 60
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "https://store.example", ["store.example", "127.0.0.1"]
    proxy = Client(headers={"Host": "127.0.0.1:8000"})
    assert proxy.get("/teams")["Strict-Transport-Security"].startswith("max-age=60;")
    assert proxy.get("/teams", headers={"X-Forwarded-Proto": "http"})["Location"] == "https://store.example/teams"
    assert proxy.get("/teams", headers={"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize("page", ["/", "/teams/solo", "/accounts/login/", "/api/v1/docs", "/nothing"])
def test_no_page_may_run_a_script_that_is_inline_or_foreign(page):
    policy = dict(each.split(" ", 1) for each in Client().get(page)["Content-Security-Policy"].split("; "))
    assert (policy["script-src"], policy["object-src"], policy["base-uri"]) == ("'self'", "'none'", "'none'")


def test_guessing_a_password_is_throttled_from_however_many_addresses(buyer):
    give_password(buyer)
    for number in range(6):
        told = Client().post(
            "/accounts/login/", {"login": buyer.email, "password": "wrong"}, REMOTE_ADDR=f"10.9.0.{number}"
        )
    assert "Too many failed" in told.text


@pytest.mark.parametrize(
    ("url", "told"), [("s3://bucket", "a server and a bucket"), ("https://a.example/files", "KEY_ID")]
)
def test_a_bucket_needs_an_address_and_keys_of_its_own(monkeypatch, url, told):
    monkeypatch.setenv("AGENTSTORE_S3_URL", url)
    with pytest.raises(BadInput, match=told):
        storage.chosen()
