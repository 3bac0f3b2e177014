"""Scopes, expiry, spending limits and rate limits. The journeys try the same at the other doors."""

import re
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.core.cache import cache
from django.db import IntegrityError, transaction
from django.test import Client
from django.urls import resolve
from django.utils import timezone
from drf_spectacular.generators import SchemaGenerator
from redis import RedisError

from marketplace.accounts import tokens
from marketplace.accounts.models import Scope
from marketplace.doors import rates
from marketplace.ledger.models import Transfer
from marketplace.refusals import Refusal
from marketplace.runs import services
from marketplace.runs.models import Run
from marketplace.studio import drafts
from tests.support import bounties, deals, runs
from tests.support.accounts import give_password, reauthenticate
from tests.support.calling import Caller
from tests.support.carrying import run_of
from tests.support.improvements import sums
from tests.support.improving import TEAM
from tests.support.measuring import stored_suite
from tests.support.memory import on_this_thread
from tests.support.organisations import organisation

ORDER = {"team": "solo", "goal": "a goal", "cap_micros": 100_000}
OVER = (402, "over_token_limit", None)


def operations():
    for path, methods in SchemaGenerator().get_schema(public=True)["paths"].items():
        for method, operation in methods.items():
            kinds = {each["name"]: each["schema"] for each in operation.get("parameters", ())}
            filled = re.sub(
                r"{(\w+)}",
                lambda name, kinds=kinds: (
                    "00000000-0000-0000-0000-000000000001" if kinds[name[1]].get("format") == "uuid" else "1"
                ),
                path,
            )
            named = re.search(r"Scope: `(\w+)`", operation.get("description", ""))
            yield method.upper(), filled.removeprefix("/api/v1/"), named and named[1]


def test_every_route_refuses_a_token_that_lacks_the_scope_which_the_schema_names(buyer):
    lacking = {scope: Caller(buyer, scopes=set(Scope.values) - {scope}) for scope in Scope.values}
    every = list(operations())
    assert {(method, path) for method, path, scope in every if not scope} == {("GET", "me"), ("DELETE", "me/token")}
    assert {path for method, path, scope in every if scope == "read" and method != "GET"} == {"suggestions"}
    for method, path, scope in every:
        if scope:
            assert lacking[scope].refused(method, path) == (403, "outside_scope", None), (method, path)
            assert f"`{scope}`" in lacking[scope].message


def test_a_token_from_before_there_were_scopes_has_them_all(buyer):
    assert Caller(buyer)("GET", "me")["token"] == {
        "name": "",
        "scopes": Scope.values,
        "expires_at": None,
        "limit_micros": None,
        "used_micros": None,
    }


def test_a_token_works_until_it_expires_or_revokes_itself(buyer):
    short, other = Caller(buyer, days=1), Caller(buyer, scopes=["run"])
    assert short("GET", "wallet")
    buyer.tokens.exclude(expires_at=None).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert short.refused("GET", "wallet") == (401, "authentication_failed", None)
    assert "expired on" in short.message
    other("DELETE", "me/token")
    assert other.refused("GET", "me")[0] == 401
    assert buyer.api.get("/api/v1/me").status_code == 200


def test_a_live_run_counts_as_its_cap_and_an_ended_one_as_its_bill(buyer):
    call = Caller(buyer, limit_micros=150_000)
    first = call("POST", "runs", ORDER, key="one")
    assert call.refused("POST", "runs", ORDER) == OVER
    assert "$0.05 is left of the token's limit of $0.15" in call.message
    assert call("POST", "runs", ORDER, key="one")["id"] == first["id"]
    assert (Run.objects.count(), deals.has(buyer)) == (1, 900_000)
    deals.ended(Run.objects.get(), spent_micros=50_000)
    assert call("GET", "me")["token"]["used_micros"] == 50_000
    assert call.refused("POST", "runs", ORDER | {"cap_micros": 100_001}) == OVER
    call("POST", "runs", ORDER)
    Caller(buyer)("POST", "runs", ORDER)
    assert (call("GET", "me")["token"]["used_micros"], runs.audit()) == (150_000, [])


def test_every_way_to_spend_is_held_to_the_limit_and_counted(person, model):
    me, other = person(100_000_000), person(10_000_000)
    model.replies("Hello.")
    done, stopped = run_of(me, deals.TEAM), runs.launch(me)
    services.stop(run=stopped)
    withheld = deals.ended(deals.order(me, deals.priced(other, "per_success")), "stopped", files={"main.py": b"1"})
    own, firm, draft = bounties.team_of(me).slug, organisation(me, micros=1_000_000), drafts.create(owner=me, text=TEAM)
    cap, entrant = {"cap_micros": 100_000}, {"team": "solo", "cap_micros": 50_000}
    checks = {"rows": [{"run": "python main.py", "expect": "42"}]}
    ways = {
        "runs": ORDER | {"organisation": str(firm.pk)},
        "drafts": {"goal": "a goal", **cap},
        f"runs/{stopped.pk}/continue": cap,
        f"runs/{done.pk}/change": {"goal": "more", **cap},
        f"runs/{done.pk}/fork": {"step": "one", "correction": "Better.", **cap},
        f"runs/{withheld.pk}/buy": {"price_micros": 100_000},
        "races": {"goal": "a goal", "first": entrant, "second": entrant | {"team": "retry"}},
        "stake": {"amount_micros": 100_000},
        "bounties": {"title": "A job", "goal": "a goal", "checks": checks, "reward_micros": 100_000, "hours": 1},
        f"bounties/{bounties.post(other).pk}/entries": {"team": own, "cap_micros": 60_000, "stake_micros": 40_000},
        "batches": {"team": own, "suite": stored_suite().slug, **cap},
        f"studio/drafts/{draft.pk}/improve": {"revision": 1, "suite": sums().slug, "cap_micros": 200_000},
    }
    made = {}
    for path, body in ways.items():
        micros = 200_000 if path.endswith("improve") else 100_000
        before = Transfer.objects.count(), Run.objects.count(), me.batches.count()
        assert Caller(me, limit_micros=micros - 1).refused("POST", path, body, key=path) == OVER, path
        assert (Transfer.objects.count(), Run.objects.count(), me.batches.count()) == before
        enough = Caller(me, limit_micros=micros)
        made[path] = enough("POST", path, body, key=path)
        assert enough("POST", path, body, key=path).get("id") == made[path].get("id")
        assert enough("GET", "me")["token"]["used_micros"] == micros, path
    batch, improvement = list(made.values())[-2:]
    small, creator = Caller(me, limit_micros=1), Caller(me, scopes=["create"])
    for path, body in (f"batches/{batch['id']}", cap), (f"improvements/{improvement['id']}", {}):
        creator("POST", f"{path}/stop")
        assert small.refused("POST", f"{path}/resume", body) == OVER
        assert creator.refused("POST", f"{path}/resume", body)[1] == "outside_scope"
    assert runs.audit() == []


def test_a_limited_token_can_set_up_nothing_that_spends_later(buyer):
    call = Caller(buyer, limit_micros=1)
    for path in ("triggers", "bounties/rules", "organisations"):
        assert call.refused("POST", path)[1] == "outside_scope"
    with pytest.raises(Refusal, match="cannot have `manage`"):
        tokens.issue(user=buyer, scopes=["manage"], limit_micros=1)
    with pytest.raises(IntegrityError), transaction.atomic():
        buyer.tokens.update(limit_micros=1)


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ({"scopes": []}, "Choose one or more of these scopes"),
        ({"scopes": ["root"]}, "not one of the available choices"),
        ({"limit": "lots"}, "lots"),
        ({"scopes": ["manage"], "limit": "5"}, "cannot have"),
    ],
)
def test_the_page_refuses_unsound_terms(buyer, typed, told):
    give_password(buyer)
    reauthenticate(buyer.browser)
    page = buyer.browser.post("/account/tokens", {"name": "build", "has_scopes": 1, "scopes": ["read"]} | typed)
    assert (page.status_code, told in page.text, buyer.tokens.count()) == (400, True, 1)


def test_too_many_requests_are_told_when_to_come_back(buyer, person, settings, monkeypatch):
    settings.RATE_LIMIT, clock = 10, [6_000_000_045.5]
    monkeypatch.setattr(rates, "time", type("Clock", (), {"time": lambda: clock[0]}))
    cache.clear()
    first, second = Caller(buyer), Caller(buyer)
    assert [each.send("GET", "wallet").status_code for each in (first, second) * 5] == [200] * 10
    refused = first.send("POST", "runs", ORDER)
    assert (refused.status_code, refused["Retry-After"], refused.json()["error"]["code"]) == (429, "15", "too_many")
    assert not Run.objects.exists()
    assert [Client().get("/api/v1/teams").status_code for _ in range(3)] == [200, 200, 429]
    assert person().api.get("/api/v1/wallet").status_code == 200
    clock[0] += 15
    assert first("GET", "wallet")


def test_requests_are_served_while_the_broker_is_down(buyer, monkeypatch):
    def down():
        raise RedisError

    monkeypatch.setattr(rates, "_counters", down)
    assert buyer.api.get("/api/v1/wallet").status_code == 200


def test_a_fault_of_the_store_and_an_unknown_route_have_the_shape_of_every_error(buyer, monkeypatch):
    monkeypatch.setattr(resolve("/api/v1/wallet").func.cls, "get", lambda *_: 1 / 0)
    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {buyer.token}"})
    answers = client.get("/api/v1/wallet"), client.post("/api/v1/no%0Athing"), client.get("/api/v1/me", HTTP_HOST="x")
    assert [(each.status_code, each.json()["error"]["code"]) for each in answers] == [
        (500, "server_error"),
        (404, "not_found"),
        (400, "invalid"),
    ]


def test_a_stream_gives_each_event_once_and_goes_on_from_the_last_that_was_seen(buyer, monkeypatch, settings):
    on_this_thread(monkeypatch)
    settings.CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    run = deals.ended(runs.launch(buyer))

    def stream(**headers):
        return buyer.api.get(f"/api/v1/runs/{run.pk}/events", headers={"Accept": "text/event-stream", **headers})

    @async_to_sync
    async def ids(response):
        return re.findall(r"^id: (\d+)\ndata: {", b"".join([each async for each in response]).decode(), re.MULTILINE)

    assert ids(stream()) == ["1", "2", "3", "4"]
    assert ids(stream(**{"Last-Event-ID": "2"})) == ["3", "4"]
    assert stream(**{"Last-Event-ID": "4"}).status_code == 204
    assert stream(**{"Last-Event-ID": "x"}).json()["error"]["field"] == "after"
