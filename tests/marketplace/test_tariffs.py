"""Models and prices, set in the console."""

import io

import pytest
from django.core.management import call_command
from django.db import IntegrityError, OperationalError, transaction

from agents_runtime.core import folders
from agents_runtime.local_model import status
from agents_runtime.tools import keyring
from marketplace.runs import supply
from marketplace.tariffs import queries
from marketplace.tariffs.models import Tariff
from tests.support.carrying import run_of
from tests.support.operators import POET, logged, made_operator
from tests.support.runs import audit

KEY = "a-made-up-key-for-the-scripted-model"
MODELS_YAML = """
providers:
  here: {url: "URL"}
  keyless: {url: "URL", key_setting: AGENTSTORE_UNSET}
models:
  listed: {provider: here, price: {input: 5, output: 6}}
  spare: {provider: here, price: {input: 7, output: 8}}
  unusable: {provider: keyless, price: {input: 7, output: 8}}
tiers: {fast: listed}
"""


class Console:
    def __init__(self, browser, url):
        self.browser, self.url = browser, url

    def add(self, **changes):
        typed = {"name": "org/big", "api": "openai", "url": self.url, "key": KEY}
        typed |= {"input_micros": "3", "output_micros": "15", "context_tokens": 8_000, "max_output_tokens": 1_000}
        return self.browser.post("/operator/models/new", typed | changes)

    def choose(self, tier, name):
        return self.browser.post("/operator/models", {"tier": tier, "name": name})

    def edit(self, name, action, **typed):
        return self.browser.post(f"/operator/models/edit?name={name}", {"action": action, **typed})

    def tiers(self):
        tiers = self.browser.get("/operator/models").context["roster"].tiers
        return [(each.spec.name, each.spec.price.input // 10**6, each.set_in) for each in tiers]


@pytest.fixture
def console(person, model):
    return Console(made_operator(person()).browser, f"{model.url}/v1")


def test_the_console_comes_before_the_file_and_the_file_before_the_variable(console):
    (folders.home() / "models.yaml").write_text(MODELS_YAML.replace("URL", console.url))
    by_settings = [("scripted", 1, "Set by AGENTSTORE_MODEL"), ("listed", 5, "Set by models.yaml")]
    assert console.tiers() == by_settings
    assert console.choose("fast", "unusable").status_code == console.choose("slow", "spare").status_code == 400
    console.choose("fast", "spare")
    console.edit("scripted", "price", input_micros="9", output_micros="9")
    assert console.tiers() == [("scripted", 9, "Set by AGENTSTORE_MODEL"), ("spare", 7, "Chosen in the console")]
    console.choose("fast", "")
    console.edit("scripted", "reset")
    assert console.tiers() == by_settings
    assert [
        (before.get("input"), after.get("input")) for kind, *_, before, after in logged() if kind == "set_price"
    ] == [
        ("$1.00", "$9.00"),
        ("$9.00", "$1.00"),
    ]
    console.choose("smart", "spare")
    (folders.home() / "models.yaml").unlink()
    assert "The choice is passed over" in console.browser.get("/operator/models").text
    assert supply.current().specs["smart"].name == "scripted"


def test_a_run_uses_an_added_model_and_keeps_the_rate_of_its_calls(console, model, buyer):
    console.add()
    console.choose("smart", "org/big"), console.choose("fast", "org/big")
    model.replies("A poem.", "A poem.")
    first = run_of(buyer, POET)
    console.edit("org/big", "price", input_micros="6", output_micros="30")
    second = run_of(buyer, POET)
    assert (model.requests[0].body["model"], model.requests[0].headers["authorization"]) == ("org/big", f"Bearer {KEY}")
    first.refresh_from_db()
    assert second.spent_micros == 2 * first.spent_micros > 0
    console.edit("org/big", "price", input_micros="1000000", output_micros="1000000")
    too_dear = buyer.api.post("/api/v1/runs", {"team": "solo", "goal": "a", "cap_micros": 300_000}, "application/json")
    assert (too_dear.status_code, len(model.requests), audit()) == (400, 2, [])


@pytest.mark.parametrize(
    ("field", "typed", "said"),
    [
        ("input_micros", "", "no cap could hold"),
        ("output_micros", "0", "no cap could hold"),
        ("cache_read_micros", "1,5", "not an amount"),
        ("name", "scripted", "already a model"),
        ("name", "a b", "no space"),
        ("url", "ftp://example.com", "http or https"),
        ("url", "http://[", "http or https"),
        ("url", "https://me:word@example.com", "no password"),
        ("key", f"{KEY}é", "ASCII"),
        ("context_tokens", 10**30, "100,000,000"),
    ],
)
def test_an_unsound_model_is_refused(console, field, typed, said):
    refused = console.add(**{field: typed})
    assert said in refused.context["form"].errors[field][0]
    assert (refused.status_code, KEY in refused.text, Tariff.objects.count(), logged()) == (400, False, 0, [])


def test_a_model_keeps_its_price_and_stays_while_it_serves(console):
    console.add(), console.choose("fast", "org/big")
    assert "no cap could hold" in console.edit("org/big", "reset").text
    assert "serves the fast tier" in console.edit("org/big", "remove").text
    with pytest.raises(IntegrityError), transaction.atomic():
        Tariff.objects.update(input_micros=None, output_micros=None)
    console.choose("fast", ""), console.edit("org/big", "remove")
    assert console.browser.get("/operator/models/edit?name=org/big").status_code == 404


def test_a_key_is_never_shown_and_survives_rotation_but_not_a_changed_address(console):
    console.add(), console.choose("smart", "org/big")
    pages = ["models", "models/edit?name=org/big", "log", "log.csv"]
    assert KEY not in str([*Tariff.objects.values(), *(console.browser.get(f"/operator/{at}").text for at in pages)])
    call_command("rotate_vault_key", stdout=io.StringIO())
    keyring.path().write_text(keyring.keys()[0])
    assert supply.current().endpoints["smart"].key == KEY
    Tariff.objects.update(url=f"{console.url}/other")
    assert supply.current().state == "failed"
    assert "Enter its key again" in console.browser.get("/operator/models").text
    console.edit("org/big", "key", key="another-key")
    assert supply.current().endpoints["smart"].key == "another-key"


def test_a_tier_with_no_setting_takes_the_local_model_or_else_the_other_tiers(console, monkeypatch):
    monkeypatch.delenv("AGENTSTORE_MODEL"), monkeypatch.delenv("AGENTSTORE_MODEL_URL")
    console.add(), console.choose("smart", "org/big")
    assert console.tiers()[1] == ("org/big", 3, "As the other tier")
    monkeypatch.setattr(status, "read", lambda: status.LocalStatus("preparing", "Starting", 1))
    assert (supply.current().state, console.tiers()[1][2]) == ("preparing", "The local model")
    console.choose("fast", "org/big")
    assert supply.current().state == "ready"


def test_the_supply_takes_one_query_and_pages_outlive_its_failure(console, django_assert_num_queries, monkeypatch):
    console.add(), console.choose("smart", "org/big")
    with django_assert_num_queries(1):
        supply.current()

    def down():
        raise OperationalError

    monkeypatch.setattr(queries, "lineup", down)
    assert supply.current().state == "failed"
    with pytest.raises(OperationalError):  # a worker leaves the run for later, rather than ending it
        supply.read()
