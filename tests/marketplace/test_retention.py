import json
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from agents_runtime.engine.terms import Terms
from marketplace.catalog.services import save_private_team
from marketplace.personal_data import leftovers, retention
from marketplace.receipts.services import sign_ended_runs
from marketplace.runs import files, services
from marketplace.runs.models import JournalEntry, Run
from tests.support import deals, runs
from tests.support.carrying import carried
from tests.support.routes import table
from tests.support.teams import team

TEAM = (
    team("- {id: one, role: writer, ask: '{{ goal }} {{ tone }}', writes: one.txt}") + "inputs: {tone: {type: text}}\n"
)


def in_days(days):
    return timezone.now() + timedelta(days=days)


def ordered(buyer, model, reply):
    model.replies(reply)
    order = {"goal": "private goal", "cap_micros": 50_000, "terms": Terms(inputs={"tone": "private tone"})}
    return carried(services.launch(user=buyer, version=save_private_team(owner=buyer, template=TEAM), **order))


@pytest.fixture
def old(buyer, model, settings):
    settings.RETENTION_DAYS = 30
    run = ordered(buyer, model, "private reply")
    sign_ended_runs()
    return run


def test_nothing_expires_early_or_without_the_setting(old, settings):
    retention.expire(now=in_days(29))
    settings.RETENTION_DAYS = None
    retention.expire(now=in_days(9_000))
    assert not Run.objects.get().is_expired


def test_words_and_files_go_while_the_bill_the_receipt_and_others_files_stay(old, buyer, model):
    shared, recent = (ordered(buyer, model, "the same bytes") for _ in range(2))
    Run.objects.filter(pk=recent.pk).update(ended_at=in_days(20))
    sign_ended_runs()
    kept = [f"/api/v1/runs/{old.pk}/receipt/signed", "/api/v1/wallet/statement"]
    before = [buyer.api.get(each).content for each in kept]
    retention.expire(now=in_days(31))
    for days in (32, 33):
        leftovers.clear_next(now=in_days(days))
    assert set(Run.objects.filter(is_expired=True)) == {old, shared}
    assert "private" not in json.dumps(list(JournalEntry.objects.filter(run=old).values_list("event", "private")))
    assert [default_storage.open(name).read() for name in files.names_in(default_storage)] == [b"the same bytes"]
    assert ([buyer.api.get(each).content for each in kept], runs.audit()) == (before, [])
    shown = buyer.api.get(f"/api/v1/runs/{old.pk}").json()
    assert (shown["goal"], shown["status"], shown["paid_micros"]) == ("[Expired.]", "succeeded", 200)
    assert "older than the store keeps" in buyer.api.get(f"/api/v1/runs/{old.pk}/archive").text


def test_every_route_of_an_expired_run_answers_and_none_starts_work(old, buyer, person):
    withheld = deals.ended(deals.order(buyer, deals.priced(person(), "per_success")), "acceptance_failed")
    sign_ended_runs()
    retention.expire(now=in_days(31))
    body = {
        "goal": "more",
        "cap": "0.05",
        "cap_micros": 50_000,
        "step": "one",
        "correction": "x",
        "price_micros": 100_000,
    }
    for run in (old, withheld):
        for row in table():
            if row.route.count("<") == 1 and "<run_id>" in row.route and row.method in ("GET", "POST"):
                address, is_api = (
                    row.address({"run_id": run.pk, **dict.fromkeys(row.names.values(), run.pk)}),
                    row.route.startswith("api"),
                )
                send = getattr(buyer.api if is_api else buyer.browser, row.method.lower())
                as_json = {"content_type": "application/json"} if is_api and row.method == "POST" else {}
                answer = send(address, body if row.method == "POST" else None, **as_json)
                assert (answer.status_code < 500, b"private " in answer.getvalue()) == (True, False), address
    assert (Run.objects.filter(is_expired=True).count(), Run.objects.count(), runs.audit()) == (2, 2, [])
