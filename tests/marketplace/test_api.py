import json

import pytest
from django.db import IntegrityError

from agents_runtime import teams
from agents_runtime.core.events import Notice
from agents_runtime.local_model.status import LocalStatus
from marketplace.accounts.models import ApiToken
from marketplace.catalog.models import Version
from marketplace.ledger.models import Transfer
from marketplace.runs import leases
from marketplace.runs.models import Run
from tests.support import runs
from tests.support.teams import THREE_FILES

ORDER = {"team": "solo", "goal": "a goal", "cap_micros": 100_000}


def post(user, path, body=None, **headers):
    return user.api.post(f"/api/v1/{path}", json.dumps(body), content_type="application/json", headers=headers)


def test_launching_holds_the_cap_and_stopping_returns_it(buyer):
    run_id = post(buyer, "runs", ORDER).json()["id"]
    assert buyer.api.get("/api/v1/wallet").json() == {"available_micros": 900_000, "held_micros": 100_000}
    fixed = {
        "status": "queued",
        "stop_reason": None,
        "cap_micros": 100_000,
        "spent_micros": 0,
        "verdict": "unchecked",
        "outputs": {},
    }
    assert buyer.api.get(f"/api/v1/runs/{run_id}").json().items() >= fixed.items()
    assert post(buyer, f"runs/{run_id}/stop").json()["status"] == "stopped"
    assert buyer.api.get("/api/v1/wallet").json() == {"available_micros": 1_000_000, "held_micros": 0}
    assert [run["id"] for run in buyer.api.get("/api/v1/runs").json()["results"]] == [run_id]


@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        ({"goal": "  "}, 400, "goal is empty"),
        ({"goal": "x" * 8001}, 400, "Shorten it"),
        ({"goal": "a\0b"}, 400, "goal"),
        ({"goal": "\ud800"}, 400, "goal"),
        ({"cap_micros": 10}, 400, "too small for one model call"),
        ({"cap_micros": -5}, 400, "cap_micros"),
        ({"cap_micros": 0.5}, 400, "cap_micros"),
        ({"cap_micros": 10**30}, 400, "largest cap"),
        ({"cap_micros": 1_000_001}, 402, "your wallet has $1.00"),
        ({"team": "absent"}, 404, "no such team"),
    ],
    ids=range(10),
)
def test_a_bad_launch_is_refused_before_any_money_moves(buyer, change, status, said):
    response = post(buyer, "runs", {**ORDER, **change})
    assert (response.status_code, said in response.json()["error"]["message"]) == (status, True)
    assert (Run.objects.count(), Transfer.objects.exclude(kind="demo_grant").count()) == (0, 0)


@pytest.mark.parametrize("body", ["{", "[]", "null", "[" * 100_000, b"\xff"], ids=range(5))
def test_a_body_that_is_no_object_is_a_400(buyer, body):
    assert buyer.api.post("/api/v1/runs", body, content_type="application/json").status_code == 400


def test_an_unpriced_model_is_refused_before_any_money_moves(buyer, monkeypatch):
    monkeypatch.delenv("AGENTSTORE_MODEL_PRICE")
    response = post(buyer, "runs", ORDER)
    assert (response.status_code, "has no price" in response.json()["error"]["message"]) == (503, True)
    assert Run.objects.count() == 0


@pytest.mark.parametrize(("state", "status"), [("preparing", 201), ("failed", 503)])
def test_runs_queue_while_the_local_model_is_prepared(buyer, monkeypatch, state, status):
    monkeypatch.delenv("AGENTSTORE_MODEL")
    monkeypatch.delenv("AGENTSTORE_MODEL_URL")
    LocalStatus(state, "12 MB so far", port=9).publish()
    assert post(buyer, "runs", ORDER).status_code == status
    assert "12 MB so far" in buyer.browser.get("/").text


def test_an_idempotency_key_means_one_request_of_one_user(buyer, person):
    key = {"Idempotency-Key": "k1"}
    first = post(buyer, "runs", ORDER, **key).json()["id"]
    assert post(buyer, "runs", ORDER, **key).json()["id"] == first
    assert post(buyer, "runs", {**ORDER, "goal": "another"}, **key).status_code == 409
    assert post(person(), "runs", ORDER, **key).json()["id"] != first
    assert buyer.api.get("/api/v1/wallet").json()["held_micros"] == 100_000


def test_only_an_interrupted_run_can_be_continued(buyer):
    run = runs.launch(buyer)
    assert post(buyer, f"runs/{run.pk}/continue", {"cap_micros": 5_000}).status_code == 409
    post(buyer, f"runs/{run.pk}/stop")
    assert post(buyer, f"runs/{run.pk}/continue", {"cap_micros": 5_000}).json()["continues"] == str(run.pk)


def test_events_are_numbered_and_paged_and_keep_any_character(buyer, monkeypatch):
    monkeypatch.setattr("marketplace.runs.queries.EVENTS_PER_PAGE", 2)
    lease, run = leases.claim(runs.launch(buyer).pk)
    for text in ("nul \0", "说明", "last"):
        runs.write(lease, Notice(step="s", text=text))
    first = buyer.api.get(f"/api/v1/runs/{run.pk}/events?after=1").json()
    second = buyer.api.get(first["next"]).json()
    assert [(each["seq"], each["text"]) for each in first["results"] + second["results"]] == [
        (2, "nul \0"),
        (3, "说明"),
        (4, "last"),
    ]
    assert second["next"] is None
    assert buyer.api.get(f"/api/v1/runs/{run.pk}/events?after=x").status_code == 400


def test_a_saved_team_is_private_and_versioned(buyer, person, client):
    slug = post(buyer, "teams", {"template": THREE_FILES}).json()["slug"]
    run = Run.objects.get(pk=post(buyer, "runs", {**ORDER, "team": slug}).json()["id"])
    assert post(buyer, "teams", {"template": THREE_FILES}).json() == {"slug": slug, "version": 1}
    assert post(buyer, "teams", {"template": THREE_FILES + "# more"}).json() == {"slug": slug, "version": 2}
    assert run.version.template == THREE_FILES
    stranger = person()
    assert post(stranger, "runs", {**ORDER, "team": slug}).status_code == 404
    assert stranger.browser.get(f"/teams/{slug}").status_code == 404
    assert [each["slug"] for each in client.get("/api/v1/teams").json()["results"]] == [
        name for name in teams.names() if name != "check-drafter"
    ]
    with pytest.raises(IntegrityError, match="immutable"):
        Version.objects.update(template="")


def test_an_invalid_team_names_line_and_field(buyer):
    response = post(buyer, "teams", {"template": THREE_FILES.replace("fast", "huge")})
    assert (response.status_code, response.json()["error"]["message"][:31]) == (400, "template:4: roles.writer.model:")


@pytest.mark.parametrize(("words", "slugs"), [("SOFTWARE company", ["software-company"]), ("%", []), ("\0", [])])
def test_search_takes_its_words_as_text(client, words, slugs):
    assert [each["slug"] for each in client.get("/api/v1/teams", {"q": words}).json()["results"]] == slugs


def test_a_token_is_stored_hashed_and_a_wrong_one_is_a_401(buyer, client):
    assert buyer.token not in str(list(ApiToken.objects.values()))
    for wrong in (ApiToken.objects.get().digest, buyer.token[:-1], "é"):
        assert client.get("/api/v1/wallet", headers={"Authorization": f"Bearer {wrong}"}).status_code == 401


def test_the_schema_lists_the_routes(client):
    assert "/api/v1/runs/{run_id}/events" in client.get("/api/v1/schema").json()["paths"]


@pytest.mark.parametrize("path", ["teams", "runs"])
@pytest.mark.parametrize("cursor", ["cD1hYmM=", "cD0lMDA=", "bz14"])
def test_a_made_up_cursor_is_a_400(buyer, path, cursor):
    assert buyer.api.get(f"/api/v1/{path}", {"cursor": cursor}).status_code == 400
