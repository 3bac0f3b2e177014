"""A buyer's terms, through the API and the forms. No worker runs here."""

import html
import json
import re

import pytest
from drf_spectacular.drainage import GENERATOR_STATS

from agents_runtime.core.events import CallReused, RunEnded, StepStarted
from agents_runtime.core.outcome import StopReason
from marketplace.catalog.services import save_private_team
from marketplace.runs import drafts, leases, queries, recording, services, uploads
from marketplace.runs.models import Run, Upload
from marketplace.runs.orders import order_of
from tests.support import runs
from tests.support.orders import CHOOSY, zipped

CHECKS = {"rows": [{"run": "python main.py", "expect": "SECRET"}], "commands": ["test -s main.py"]}
FORM = {
    "goal": "my careful request",
    "cap": "0.10",
    "nonce": "n",
    "input-tone": "warm",
    "attended": "on",
    "check": ["row-a", "row-blank", "row-guess", "row-good", "command-a", "test-a"],
    "row-a-run": "python main.py",
    "row-a-expect": "one\r\ntwo",
    "row-a-stdin": "\r\n5",
    "row-a-exact": "on",
    "row-guess-run": "unapproved",
    "row-guess-drafted": "on",
    "row-good-run": "approved",
    "row-good-expect": "<7>",
    "row-good-drafted": "on",
    "row-good-approved": "on",
    "command-a-command": "test -s main.py",
    "test-a-name": "test_it.py",
    "test-a-text": "def test_it(): assert 1",
}


@pytest.fixture
def slug(buyer):
    return save_private_team(owner=buyer, template=CHOOSY).listing.slug


@pytest.fixture
def post(buyer):
    def call(path, key="", **body):
        headers = {"Idempotency-Key": key}
        return buyer.api.post(f"/api/v1/{path}", json.dumps(body), content_type="application/json", headers=headers)

    return call


@pytest.fixture
def launch(post, slug):
    return lambda **more: post("runs", **{"team": slug, "goal": "a goal", "cap_micros": 100_000, **more})


def upload(user, data):
    return user.api.post("/api/v1/uploads", data, content_type="application/zip")


def started(response):
    assert response.status_code == 201, response.text
    return Run.objects.get(pk=response.json()["id"])


def fail_with_a_file(run):
    lease, _ = leases.claim(run.pk)
    runs.write_file(lease, "main.py", b"print(1)")
    recording.close_without_running(leases.locked(lease), StopReason.CHECK_FAILED, "")


def test_continuing_keeps_the_terms_and_no_event_holds_the_checks(buyer, launch, post):
    zip_id = upload(buyer, zipped({"notes.txt": "mine", ".git/HEAD": ""})).json()["id"]
    run = started(launch(inputs={"tone": "warm"}, checks=CHECKS, ask=True, upload=zip_id, keep_old_tests=False))
    terms = order_of(run).terms
    assert (terms.inputs, terms.attended, terms.keep_old_tests) == ({"tone": "warm"}, True, False)
    assert (list(terms.files), terms.checks.rows[0].expect) == (["notes.txt"], "SECRET")
    events = buyer.api.get(f"/api/v1/runs/{run.pk}/events").text
    assert ("Left out: .git" in events, "SECRET" in events) == (True, False)
    services.stop(run=run)
    assert order_of(started(post(f"runs/{run.pk}/continue", cap_micros=50_000))).terms == terms
    assert runs.audit() == []


def test_a_run_from_the_api_is_unattended_unless_it_asks(launch):
    assert not order_of(started(launch())).terms.attended


@pytest.mark.parametrize(
    ("terms", "field", "said"),
    [
        ({"inputs": {"tone": "worm"}}, "inputs", "Did you mean 'warm'"),
        ({"inputs": {"tone": []}}, "inputs", "tone: Not a valid string"),
        ({"checks": {"row": []}}, "checks", "Did you mean 'rows'"),
        ({"checks": {"rows": [{"run": "a", "expect": 15}]}}, "checks", "rows[0].expect: must be text"),
        ({"checks": {"commands": ["a\0"]}}, "checks", "commands[0]"),
        ({"checks": {"commands": ["\ud800"]}}, "checks", "commands[0]"),
        ({"checks": {"\ud800": 1}}, "checks", ""),
        ({"checks": {"rows": [{"run": "a", "expect": "b" * 9_000}] * 40}}, "checks", "256 KiB"),
        ({"checks": []}, "checks", "must be a mapping"),
        ({"upload": "mine.zip"}, "upload", "UUID"),
    ],
    ids=range(10),
)
def test_bad_terms_are_refused_before_any_money_moves(launch, terms, field, said):
    error = launch(**terms).json()["error"]
    assert (error["field"], said in error["message"], Run.objects.count()) == (field, True, 0), error


def test_an_idempotency_key_covers_the_terms(buyer, launch):
    zip_id = upload(buyer, zipped({"a": "a"})).json()["id"]
    first = started(launch(key="k", checks=CHECKS))
    assert started(launch(key="k", checks=CHECKS)) == first
    for other in ({"checks": {}}, {"inputs": {"tone": "warm"}}, {"ask": True}, {"upload": zip_id}):
        assert launch(key="k", **{"checks": CHECKS, **other}).status_code == 409


def test_an_upload_is_its_owners_and_there_is_a_limit_on_them(buyer, person, launch, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOADS_A_DAY", 1)
    assert launch(upload=upload(person(), zipped({"a": "a"})).json()["id"]).status_code == 404
    assert "not a zip" in upload(buyer, b"").json()["error"]["message"]
    mine = zipped({"a": "a"})
    assert [upload(buyer, data).status_code for data in (mine, mine, zipped({"b": "b"}))] == [201, 201, 409]


def test_starting_files_that_overflow_the_model_are_refused_at_launch(buyer, launch):
    reads_all = CHOOSY.replace("{{ goal }}", "{{ files['big.txt'] }}")
    save_private_team(owner=buyer, template=reads_all)
    response = launch(upload=upload(buyer, zipped({"big.txt": "word " * 150_000})).json()["id"])
    assert (response.status_code, "no room for a reply" in response.json()["error"]["message"]) == (400, True)


def test_a_change_keeps_the_inputs_and_checks_unless_told_otherwise(launch, post):
    run = started(launch(inputs={"tone": "warm"}, checks=CHECKS))
    change = {"path": f"runs/{run.pk}/change", "goal": "more", "cap_micros": 50_000, "checks": {"commands": ["new"]}}
    assert post(**change).status_code == 409
    fail_with_a_file(run)
    response = post(**change)
    terms = order_of(started(response)).terms
    assert (response.json()["parent"], terms.earlier_goals) == (str(run.pk), ("a goal",))
    assert (terms.inputs, list(terms.files), len(terms.checks.rows)) == ({"tone": "warm"}, ["main.py"], 1)
    assert terms.checks.commands == ("test -s main.py", "new")
    altering = order_of(started(post(**change, keep_old_tests=False))).terms
    assert (altering.checks.commands, altering.checks.rows) == (("new",), ())


def test_a_fork_needs_an_ended_run_a_step_and_a_correction(launch, post):
    run = started(launch())
    fork = {"path": f"runs/{run.pk}/fork", "step": "code", "cap_micros": 50_000}
    assert post(**fork, correction="x").status_code == 409
    services.stop(run=run)
    assert [post(**fork, correction=text).json()["error"]["field"] for text in ("", "x")] == ["correction", "step"]


def test_a_link_to_one_round_of_a_step_chooses_that_step_and_shows_its_reply(buyer):
    lease, run = leases.claim(runs.launch(buyer).pk)
    runs.write(lease, StepStarted(step="code", id="code", title="Write"), key="code")
    runs.write(lease, CallReused(step="code@2", title="Write", role="Engineer", text="<b>again</b>"))
    recording.close_without_running(leases.locked(lease), StopReason.CHECK_FAILED, "")
    page = buyer.browser.get(f"/runs/{run.pk}/fork", {"step": "code@2"}).text
    assert ('value="code" selected' in page, "&lt;b&gt;again" in page) == (True, True)
    assert buyer.api.get(f"/api/v1/runs/{run.pk}/steps").json()["results"] == [{"key": "code", "title": "Write"}]


def test_the_form_sends_what_was_typed_and_only_approved_drafts(buyer, slug):
    for _ in ("a click", "and its double"):
        buyer.browser.post(f"/teams/{slug}/launch", FORM)
    terms = order_of(Run.objects.get()).terms
    assert (terms.inputs, terms.attended) == ({"tone": "warm"}, True)
    assert terms.checks.model_dump(exclude_defaults=True) == {
        "rows": (
            {"run": "python main.py", "expect": "one\ntwo", "stdin": "\n5", "exact": True},
            {"run": "approved", "expect": "<7>"},
        ),
        "commands": ("test -s main.py",),
        "tests": {"test_it.py": "def test_it(): assert 1"},
    }
    buyer.browser.post(f"/teams/{slug}/launch", {**FORM, "row-a-expect": "three"})
    assert Run.objects.count() == 2


def holds_the_form(page):
    typed = ("my careful request", "one\ntwo", "\n\n5", "<7>", "test -s main.py", "def test_it()")
    assert [text for text in typed if html.escape(text) not in page.text] == []
    return re.search(r'value="warm"[^>]*checked', page.text)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"row-blank-run": "half a row"}, "“Expect that” is blank"),
        ({"test-a-name": " "}, "a name of its own"),
        ({"cap": "5"}, "your wallet has $1.00"),
        ({"upload": "junk"}, "Choose the file again"),
    ],
)
def test_a_refused_form_says_why_and_keeps_everything(buyer, slug, change, said):
    page = buyer.browser.post(f"/teams/{slug}/launch", {**FORM, **change})
    assert (page.status_code, said in page.text, "unapproved" in page.text) == (400, True, True)
    assert holds_the_form(page)
    assert not Run.objects.exists()


def test_a_zip_outlasts_a_refused_form(buyer, slug, tmp_path):
    (tmp_path / "mine.zip").write_bytes(zipped({"a.txt": "a"}))
    with (tmp_path / "mine.zip").open("rb") as file:
        page = buyer.browser.post(f"/teams/{slug}/launch", {**FORM, "cap": "", "zip": file})
    assert f'name="upload" value="{Upload.objects.get().pk}"' in page.text


def test_another_zip_of_the_same_name_is_another_launch(buyer, slug, tmp_path):
    for text in ("wrong", "right"):
        (tmp_path / "mine.zip").write_bytes(zipped({"a.txt": text}))
        with (tmp_path / "mine.zip").open("rb") as file:
            buyer.browser.post(f"/teams/{slug}/launch", {**FORM, "zip": file})
    assert Run.objects.count() == 2


def test_trying_again_fills_in_the_form_that_the_run_came_from(buyer, person, slug, post):
    zip_id = upload(buyer, zipped({"a.txt": "a"})).json()["id"]
    buyer.browser.post(f"/teams/{slug}/launch", {**FORM, "upload": zip_id})
    services.stop(run=(first := Run.objects.get()))
    fail_with_a_file(run := started(post(f"runs/{first.pk}/continue", cap_micros=50_000)))
    page = buyer.browser.get(f"/runs/{run.pk}/again", follow=True)
    assert holds_the_form(page)
    assert (zip_id in page.text, 'value="0.05"' in page.text) == (True, True)
    for other in (run.pk, "junk"):
        assert person().browser.get(f"/teams/solo/launch?again={other}").status_code == 404

    change = started(post(f"runs/{run.pk}/change", goal="more", cap_micros=50_000, checks={"commands": ["newest"]}))
    page = buyer.browser.get(f"/runs/{change.pk}/again", follow=True)
    assert page.wsgi_request.path == f"/runs/{run.pk}/change"
    assert ("newest" in page.text, "def test_it()" in page.text) == (True, False)


def test_drafted_rows_are_tidied_and_only_their_owner_sees_them(buyer, person, post):
    lease, run = leases.claim(started(post("drafts", goal="add numbers", cap_micros=50_000)).pk)
    cases = [("1 2", "3"), ("python3 main.py 1 2", "3 "), ("", " ")]
    outputs = {"program": "python main.py", "draft": {"cases": [{"arguments": a, "prints": p} for a, p in cases]}}
    ending = {"status": "succeeded", "stop_reason": "completed", "detail": "", "verdict": "unchecked", "files": {}}
    runs.write(lease, RunEnded(**ending, cap_micros=50_000, spent_micros=0, outputs=outputs))
    rows = buyer.api.get(f"/api/v1/drafts/{run.pk}").json()["checks"]["rows"]
    assert [(row["run"], row["expect"]) for row in rows] == [("python main.py 1 2", "3")]
    stranger = person()
    assert stranger.api.get(f"/api/v1/drafts/{run.pk}").status_code == 404
    assert stranger.browser.get(f"/checks/drafts/{run.pk}").status_code == 404


def test_a_draft_that_comes_to_nothing_says_so(buyer):
    assert "goal is empty" in buyer.browser.post("/checks/drafts", {"goal": ""}).text
    for _ in range(2):
        buyer.browser.post("/checks/drafts", {"goal": "add numbers", "draft_nonce": "n"})
    run = queries.runs_of(buyer).get()
    assert (run.cap_micros, buyer.browser.get(f"/checks/drafts/{run.pk}").status_code) == (drafts.CAP_MICROS, 204)
    services.stop(run=run)
    assert "No checks were drafted" in buyer.browser.get(f"/checks/drafts/{run.pk}").text


def test_the_api_describes_a_teams_inputs_and_its_own_routes(buyer, slug, client):
    assert buyer.api.get(f"/api/v1/teams/{slug}").json()["inputs"]["tone"]["choices"]["warm"] == "Says it kindly."
    assert client.get(f"/api/v1/teams/{slug}").status_code == 404
    GENERATOR_STATS.reset()
    schema = client.get("/api/v1/schema").json()
    assert not GENERATOR_STATS
    assert {f"/api/v1/runs/{{run_id}}/{name}" for name in ("answer", "change", "fork", "steps")} <= set(schema["paths"])
    shapes = schema["components"]["schemas"]
    assert {"inputs", "checks", "ask", "upload"} <= shapes["Launch"]["properties"].keys()
    assert "expect" in shapes["Row"]["properties"]


SEATS_AND_GRANTS = {"grant": ["fetch"], "unasked": ["fetch", "http"], "more_hosts": "a.test, b.test", "seat-1": "buyer"}


def test_grants_and_seats_go_from_the_form_into_the_terms_and_back(buyer):
    form = {"goal": "a goal", "cap": "0.50", **SEATS_AND_GRANTS}
    assert buyer.browser.post("/teams/autopilot/launch", form).status_code == 302
    terms = order_of(run := Run.objects.get()).terms
    assert terms.people == {"operator": "buyer"}
    assert terms.grants.model_dump() == {"tools": ("fetch",), "hosts": ("a.test", "b.test"), "unasked": ("fetch",)}
    again = buyer.browser.get(f"/runs/{run.pk}/again", follow=True).text
    assert ('value="a.test b.test"' in again, again.count('value="buyer" selected')) == (True, 1)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"grant": ["web_search"]}, "web_search is not set up here"),
        ({"seat-0": "invited"}, "address of whoever is to play Planner"),
        ({"seat-0": "invited", "address-0": "nobody"}, "cannot play planner"),
    ],
)
def test_a_grant_or_a_seat_that_cannot_be_had_is_refused_before_launch(buyer, change, said):
    page = buyer.browser.post(
        "/teams/autopilot/launch", {"goal": "a goal", "cap": "0.50", **SEATS_AND_GRANTS, **change}
    )
    assert (page.status_code, said in page.text, "a.test b.test" in page.text) == (400, True, True)
    assert not Run.objects.exists()
