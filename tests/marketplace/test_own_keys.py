"""A buyer's own model key: they pay only fees, and the key goes nowhere but to the address that it was saved for."""

import logging
from dataclasses import replace

import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command

from agents_runtime.core.events import CallReserved, CallSettled
from agents_runtime.core.money import Price
from agents_runtime.effects.limits import RunLimits
from agents_runtime.engine.order import Means
from agents_runtime.engine.run import advance
from agents_runtime.providers.connections import Connections
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.testing.model_server import Answer
from marketplace import database
from marketplace.ledger import services as ledger
from marketplace.moderation.models import Action
from marketplace.refusals import Refusal
from marketplace.runs import leases, own_keys, queries, services, supply
from marketplace.runs.files import StoredBlobs
from marketplace.runs.journal import LeasedJournal
from marketplace.runs.models import Run
from marketplace.runs.orders import order_of
from marketplace.tariffs import services as tariffs
from marketplace.vault import model_keys
from marketplace.vault.models import ModelKey
from tests.support import runs
from tests.support.accounts import give_password, reauthenticate
from tests.support.deals import TEAM, ended, has, order, priced
from tests.support.listings import published
from tests.support.memory import on_this_thread
from tests.support.sweeping import text_of
from tests.support.teams import team

KEY = "sk-the-buyers-own"
TWO_STEPS = team("- {id: one, role: writer, ask: one, writes: one.txt}\n- {id: two, role: writer, ask: two}")


@pytest.fixture
def url(buyer, monkeypatch, settings):
    """Of a listed provider, for which the store and the buyer each have a key."""
    on_this_thread(monkeypatch)
    settings.CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    monkeypatch.setenv("AGENTSTORE_MODEL_KEY", "the-stores-own")
    tariffs.take_own_keys(name="scripted", takes=True)
    listed = own_keys.providers(buyer)[0].url
    assert buyer.browser.post("/model-keys", {"url": listed, "value": KEY}).status_code == 302
    return listed


def carried(run, before_each_call=lambda: None):
    """As a worker does, but on this thread, and with no wait between attempts."""
    lease, run = leases.claim(run.pk)
    offered, terms = own_keys.supply_for(run, supply.read()), order_of(run)

    class Journal(LeasedJournal):
        async def append(self, entry):
            await super().append(entry)
            if isinstance(entry.event, CallReserved):
                await database.call(before_each_call)

    async def work():
        connections = Connections()
        models, limits = own_keys.models_for(run, offered, connections), replace(RunLimits(), first_backoff_s=0)
        await advance(terms, Means(models, Journal(lease), StoredBlobs(), Bubblewrap(), limits))
        await connections.aclose()

    async_to_sync(work)()
    return Run.objects.get(pk=run.pk)


def keys_sent(model):
    return {request.headers["authorization"] for request in model.requests}


def test_the_buyer_pays_only_the_fee_and_the_key_is_never_shown(person, buyer, model, url, caplog):
    caplog.set_level(logging.DEBUG)
    slug = priced(person(), "per_run", template=TWO_STEPS).listing.slug
    model.replies(Answer(status=500, error={"message": f"Oops, {KEY}"}), Answer("One.", usage=(100, 10**6)), "Two.")
    body = {"team": slug, "goal": "a goal", "cap_micros": 50_000_000, "own_key": url}
    launched = buyer.api.post("/api/v1/runs", body, content_type="application/json").json()
    assert (launched["own_key"], has(buyer, "held"), runs.audit()) == (url, 100_000, [])
    run = carried(Run.objects.get(pk=launched["id"]))
    assert (run.status, run.paid_micros, has(buyer), run.spent_micros > 0) == ("succeeded", 100_000, 900_000, True)
    assert run.calls.filter(absorbed_micros__gt=0).exists()
    assert (has(buyer, "losses"), has(buyer, "model_charges"), runs.audit()) == (0, 0, [])
    assert keys_sent(model) == {f"Bearer {KEY}"}

    give_password(buyer)
    reauthenticate(buyer.browser)
    pages = [buyer.browser.get(each).text for each in ("/model-keys", f"/runs/{run.pk}", f"/runs/{run.pk}/receipt")]
    assert all("Billed by your provider" in page for page in pages[1:])
    listed = buyer.api.get("/api/v1/providers")
    assert listed.json()["results"] == [{"url": url, "models": ["scripted"], "has_key": True}]
    kept = [ModelKey.objects.get().sealed, str(queries.entries(run)), text_of(buyer.browser.post("/account/export"))]
    assert KEY not in "".join([*pages, *kept, caplog.text])


def test_the_cap_bounds_usage_even_from_an_empty_wallet(person, buyer, model, url):
    runs.launch(buyer, 1_000_000)
    model.script = lambda request: Answer("Words.", usage=(100, request.body["max_tokens"]))
    run = carried(order(buyer, published(person(), TWO_STEPS), 5_000, own_key=url))
    assert (run.stop_reason, 0 < run.spent_micros <= 5_000, run.paid_micros) == ("cap_reached", True, 0)
    assert runs.audit() == []


def test_a_debt_blocks_a_launch_that_would_hold_nothing(person, buyer, url):
    ledger.post("demo_return", wallet=buyer.wallet, amount_micros=2_000_000, reference="taken back")
    with pytest.raises(Refusal, match=r"owes \$1\.00"):
        order(buyer, published(person(), TWO_STEPS), 5_000, own_key=url)


@pytest.mark.parametrize(
    ("status", "reason", "words", "fee"),
    [
        (None, "provider_refused", "you removed your own key", 100_000),
        (401, "provider_refused", "your own key was not accepted", 100_000),
        (429, "provider_refused", "over its provider's limits", 100_000),
        (503, "provider_down", "stayed down", 0),
    ],
)
def test_cutting_off_the_key_at_the_last_step_dodges_no_fee(person, buyer, model, url, status, reason, words, fee):
    model.script = lambda request: "One." if len(model.requests) == 1 else Answer(status=status, error={})
    run = order(buyer, priced(person(), "per_run", template=TWO_STEPS), own_key=url)
    run = carried(run, lambda: status is None and model.requests and ModelKey.objects.all().delete())
    assert (run.stop_reason, words in run.detail, run.paid_micros) == (reason, True, fee)
    assert (keys_sent(model), runs.audit()) == ({f"Bearer {KEY}"}, [])
    if status is None:
        with pytest.raises(Refusal, match="no working key"):
            services.continue_run(run=run, cap_micros=300_000)
    else:
        linked = services.continue_run(run=run, cap_micros=300_000)
        assert (linked.own_key_url, linked.fee_micros) == (url, 100_000 - fee)


def test_a_priced_tool_is_still_the_stores_to_charge(person, buyer, url):
    run = order(buyer, published(person(), TEAM + "tools: [read_file]\n"), own_key=url)
    lease, _ = leases.claim(run.pk)
    use = {"step": "s", "title": "t", "role": "", "model": "read_file", "price": Price.flat(input=0, output=0)}
    runs.write(lease, CallReserved(call="c", **use, max_output_tokens=0, reserved_micros=700, is_tool=True))
    runs.write(lease, CallSettled(call="c", outcome="answered", charged_micros=700))
    leases.release(lease)
    assert has(buyer, "held") == 300_000
    assert (ended(run).paid_micros, run.spent_micros, runs.audit()) == (700, 10_700, [])


@pytest.mark.parametrize(
    ("pricing", "template", "cause"),
    [
        ("per_run", TEAM + "prompts: closed\n", "prompts are closed"),
        ("per_run", team("- {id: a, hire: {team: solo, cap: 0.05}}"), "hires others"),
        ("per_success", TEAM, "work is withheld"),
        ("guaranteed", TEAM, "work is withheld"),
    ],
)
def test_it_is_refused_where_the_providers_logs_would_show_too_much(person, buyer, url, pricing, template, cause):
    guarantee = {"cover_micros": 50_000, "stake_micros": 500_000} if pricing == "guaranteed" else {}
    version = priced(person(), pricing, template=template, **guarantee)
    with pytest.raises(Refusal, match=cause):
        order(buyer, version, own_key=url)
    page = buyer.browser.get(f"/teams/{version.listing.slug}/launch").text
    assert (cause in page, 'name="own_key"' in page) == (True, False)


def test_a_key_does_not_follow_a_provider_to_a_new_address(person, buyer, url, monkeypatch):
    version = published(person(), TEAM)
    run = order(buyer, version, own_key=url)
    monkeypatch.setenv("AGENTSTORE_MODEL_URL", moved := f"{url}/moved")
    assert own_keys.providers(buyer) == []
    tariffs.take_own_keys(name="scripted", takes=True)
    assert own_keys.supply_for(run, supply.read()).state == "failed"
    ModelKey.objects.update(url=moved)
    with pytest.raises(Refusal, match="no working key"):
        order(buyer, version, own_key=moved)


def test_only_a_listed_provider_and_a_plain_key_are_saved(buyer, url):
    for address, key, cause in (("https://mine.example", KEY, "takes no keys"), (url, f"Bearer {KEY}", "key alone")):
        refused = buyer.browser.post("/model-keys", {"url": address, "value": key})
        assert (refused.status_code, cause in refused.text, KEY in refused.text) == (400, True, False)
    before = ModelKey.objects.get().sealed
    call_command("rotate_vault_key")
    assert (model_keys.opened(row := ModelKey.objects.get()), row.sealed == before) == (KEY, False)


def test_the_form_launches_on_the_key_until_the_operator_unlists_its_provider(person, buyer, url):
    assert f'value="{url}"' in buyer.browser.get("/teams/solo/launch").text
    form = {"goal": "a goal", "cap": "0.30", "own_key": url}
    buyer.browser.post("/teams/solo/launch", form)
    assert buyer.runs.get().own_key_url == url
    operator = person()
    type(operator).objects.filter(pk=operator.pk).update(is_operator=True)
    operator.browser.post("/operator/models/edit?name=scripted", {"action": "unlist"})
    assert (Action.objects.get().before, Action.objects.get().after) == tuple(
        {"own_keys_go_to": at} for at in (url, None)
    )
    assert "takes no keys for that provider" in buyer.browser.post("/teams/solo/launch", form).text
