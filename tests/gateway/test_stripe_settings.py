"""Which Stripe a store uses, and what `doctor` and `check-stripe` say of it. Only the fake is ever called."""

import subprocess
import sys
from pathlib import Path

import pytest

from agents_runtime.core.errors import BadInput
from marketplace import gateway
from marketplace.cli import main
from marketplace.fake_stripe import api
from marketplace.gateway import connection
from marketplace.stack import stripe_account
from marketplace.stack.findings import Advice
from tests.support.commands import environment
from tests.support.stripe import Fault

PRODUCTION = {"AGENTSTORE_MODE": "production"}
TEST = {"STRIPE_SECRET_KEY": "sk_test_made_up", "STRIPE_WEBHOOK_SECRET": "whsec_made_up"}
LIVE = TEST | {"STRIPE_SECRET_KEY": "rk_live_made_up"}


@pytest.fixture
def use(monkeypatch):
    return lambda variables: [monkeypatch.setenv(name, value) for name, value in variables.items()]


@pytest.mark.parametrize(
    ("variables", "mode", "wants_fake"),
    [
        ({}, "off", True),
        (TEST, "test", False),
        (LIVE, "off", False),
        (TEST | {"STRIPE_WEBHOOK_SECRET": ""}, "off", False),
        ({connection.FAKE_SETTING: "http://stripe.test"}, "off", False),
        (PRODUCTION, "off", False),
        (PRODUCTION | TEST, "test", False),
        (PRODUCTION | LIVE, "live", False),
    ],
)
def test_the_settings_choose_the_mode(use, variables, mode, wants_fake):
    use(variables)
    assert (gateway.mode(), connection.wants_fake(), bool(gateway.why_off())) == (mode, wants_fake, mode == "off")
    assert "made_up" not in repr(connection.current())


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        (TEST | {"STRIPE_SECRET_KEY": connection.FAKE_KEY}, "fake Stripe"),
        (LIVE | {"STRIPE_SECRET_KEY": "pk_live_made_up"}, "not a secret key"),
        (LIVE | {"STRIPE_WEBHOOK_SECRET": ""}, "STRIPE_WEBHOOK_SECRET"),
    ],
)
def test_production_refuses_settings_that_cannot_work(use, variables, named):
    use(PRODUCTION | variables)
    with pytest.raises(BadInput, match=named):
        gateway.mode()


def test_production_does_not_start_with_the_fake(stripe, use, capsys):
    use(PRODUCTION)
    assert (main(["up", "--port", "0"]), "cannot use the fake" in capsys.readouterr().err) == (2, True)
    argv = [sys.executable, "-c", "import marketplace.config.settings"]  # as a container's process does
    assert "cannot use the fake" in subprocess.run(argv, env=environment(), capture_output=True, text=True).stderr


def test_doctor_says_where_payments_go(use):
    assert "against the fake" in stripe_account.summary()
    use(LIVE)
    with pytest.raises(Advice, match=r"payments are off.*live key"):
        stripe_account.summary()


def test_check_stripe_passes_a_sound_account_and_names_what_an_unsound_one_lacks(stripe, capsys, monkeypatch):
    hook = {"url": "https://store.test/webhooks/stripe", "status": "enabled"}
    hook = stripe.books.add("webhook_endpoint", "we", **hook, enabled_events=gateway.EVENT_TYPES)
    assert main(["check-stripe"]) == 0
    notice, *lines = capsys.readouterr().out.splitlines()
    assert ("the fake" in notice, [line[:2] for line in lines]) == (True, ["ok"] * 6)
    assert stripe.all("balance_transaction") == []

    stripe.books.update(hook, enabled_events=gateway.EVENT_TYPES[1:])
    daily = {"payments": {"payouts": {"schedule": {"interval": "daily"}}}}
    monkeypatch.setitem(api.ROUTES, "GET /v1/balance_settings", lambda books, params: daily)
    stripe.fail_next(Fault.ERROR_BEFORE, "/v2/core/accounts")
    assert main(["check-stripe"]) == 1
    connect, webhook, payouts = [line for line in capsys.readouterr().out.splitlines() if "FAULT" in line]
    assert ("Connect" in connect, webhook.endswith("to checkout.session.completed."), "daily" in payouts) == (True,) * 3


def test_check_stripe_refuses_a_live_key_before_any_call(stripe, use, capsys):
    use(LIVE)
    assert (main(["check-stripe"]), "only a test key" in capsys.readouterr().err, stripe.requests) == (2, True, [])


def test_the_sdk_neither_reports_on_the_machine_nor_obeys_its_own_variables(stripe, stripe_server, monkeypatch):
    heard, handler = [], stripe_server.RequestHandlerClass
    monkeypatch.setattr(handler, "do_GET", lambda self, get=handler.do_GET: (heard.append(self.headers), get(self)))
    argv = [sys.executable, "-c", "from marketplace import gateway; gateway.balance(); gateway.balance()"]
    done = subprocess.run(argv, env=environment(STRIPE_LOG="debug", CLAUDECODE="1"), capture_output=True, check=True)
    assert (done.stderr, len(heard)) == (b"", 2)
    assert [word for word in ("telemetry", "aiagent", "x-stripe-client") if word in str(heard[1]).lower()] == []


def test_the_docs_list_every_event_to_subscribe_to():
    page = (Path(__file__).parents[2] / "docs/stripe.md").read_text()
    assert [name for name in gateway.EVENT_TYPES if f"`{name}`" not in page] == []
