"""Drafts: starting, saving, trying and deleting them."""

import pytest

from agents_runtime.engine.terms import Terms
from marketplace.catalog import services as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.catalog.services import save_private_team
from marketplace.runs import services as runs
from marketplace.runs.models import Run
from marketplace.studio import drafts, turns
from marketplace.studio.models import Draft

TEAM = """\
format: 1
name: poet
roles: {poet: {instructions: You rhyme.}}
inputs: {lines: {type: integer, min: 2}}
steps:
  - {id: subject, value: goal}
  - {id: verse, title: <i>Verse</i>, role: poet, ask: "{{ lines }} lines on {{ subject }}"}
"""


@pytest.fixture
def draft(buyer):
    return drafts.create(owner=buyer, text=TEAM)


def send(draft, action, **fields):
    return draft.owner.browser.post(f"/studio/drafts/{draft.pk}/{action}", {"revision": 1, **fields})


def test_a_new_team_is_valid_may_be_forked_and_takes_no_name_of_an_old_one(buyer):
    assert buyer.browser.post("/studio/new").url == buyer.browser.post("/studio/new").url
    first = save_private_team(owner=buyer, template=buyer.drafts.get().text).team
    assert (first.name, first.licence) == ("my-team", "MIT")
    assert save_private_team(owner=buyer, template=drafts.start(owner=buyer).text).team.name == "my-team-2"


def test_drafts_are_limited_paged_and_deleted(buyer, draft, monkeypatch):
    Draft.objects.bulk_create(Draft(owner=buyer, text="") for _ in range(20))
    assert "All 21 drafts" in buyer.browser.get("/studio").text
    assert buyer.browser.get("/studio?show=drafts&page=2").text.count("Delete the draft</button>") == 1
    monkeypatch.setattr(drafts, "MAX_DRAFTS", 21)
    assert "You have 21 drafts" in buyer.browser.post("/studio/new", follow=True).text
    send(draft, "delete")
    assert buyer.drafts.count() == 20


def test_a_save_answers_with_a_diagram_of_every_step(draft):
    answer = send(draft, "save", text=TEAM + "prompts: closed").json()
    findings = answer["findings"]
    assert (answer["revision"], findings["problems"], findings["has_closed_prompts"]) == (2, [], True)
    assert 'data-stage="subject"' in findings["diagram"]
    assert "&lt;i&gt;Verse" in findings["diagram"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TEAM.replace("role: poet", "role: peot"), 7, "Did you mean 'poet'?"),
        ("", 1, "is empty"),
        ("name: poet\nsteps: [", 3, "not valid YAML"),
        ("#" * 300_000, 1, "larger than 256 KiB"),
    ],
    ids=["role", "empty", "syntax", "large"],
)
def test_an_invalid_text_is_saved_and_cannot_be_tried(draft, text, line, cause):
    findings = send(draft, "save", text=text).json()["findings"]
    (problem,) = findings["problems"]
    assert (problem["line"], findings["diagram"], Draft.objects.get().text) == (line, None, text)
    assert cause in problem["message"]
    assert "Has problems" in draft.owner.browser.get("/studio").text
    for action in ("dry-run", "test-run"):
        assert cause in send(draft, action, revision=2).json()["error"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "a\nb\x00"}, "Line 2 holds a NUL"),
        ({"text": "é" * 300_000}, "at most 512 KiB"),
        ({"text": "a", "revision": "9" * 5_000}, "number of the revision"),
        ({}, "Send the draft's text"),
    ],
    ids=["nul", "huge", "revision", "no text"],
)
def test_what_cannot_be_saved_is_refused_with_its_cause(draft, fields, cause):
    response = send(draft, "save", **fields)
    assert (response.status_code, Draft.objects.get().text) == (400, TEAM)
    assert cause in response.json()["error"]


def test_a_stale_tab_overwrites_and_runs_nothing(draft):
    theirs, mine = TEAM + "title: Theirs", TEAM + "title: Mine"
    assert [send(draft, "save", text=theirs).json()["revision"] for _ in range(2)] == [2, 2]
    for action in ("save", "dry-run", "test-run"):
        response = send(draft, action, text=mine)
        assert (response.status_code, response.json()["stored"]) == (409, {"text": theirs, "revision": 2})
    assert send(draft, "set-aside", text=mine).json() == send(draft, "set-aside", text=mine).json()
    assert sorted(Draft.objects.values_list("title", flat=True)) == ["Mine", "Theirs"]


def test_a_draft_shows_its_notes_and_its_origin_and_a_text_set_aside_keeps_the_origin(buyer):
    origin = Listing.objects.get(slug="solo").offered
    draft = drafts.create(owner=buyer, text="</script>", note="Left out <b>tools</b>\nChose a role", forked_from=origin)
    page = buyer.browser.get(f"/studio/drafts/{draft.pk}").text
    assert "<li>Left out &lt;b&gt;tools&lt;/b&gt;</li><li>Chose a role</li>" in page
    assert 'forked from <a href="/teams/solo/versions/1">' in page
    assert '"text": "\\u003C/script\\u003E"' in page
    assert drafts.set_aside(draft=draft, text=TEAM).forked_from == origin


def test_a_dry_run_shows_each_prompt_and_costs_nothing(draft, model):
    report = send(draft, "dry-run", goal="<b>rain</b>", **{"input-lines": "4"}).json()["report"]
    assert "4 lines on &lt;b&gt;rain&lt;/b&gt;" in report
    assert "1 call to the stand-in model" in report
    assert (model.requests, Run.objects.count()) == ([], 0)

    refused = send(draft, "dry-run", goal="rain", **{"input-lines": "many"}).json()
    assert "lines must be a whole number" in refused["report"]
    assert "many</textarea>" in refused["fields"]


def test_a_dry_run_leads_to_the_step_at_fault(buyer):
    draft = drafts.create(owner=buyer, text=TEAM.replace("{{ subject }}", "{{ subject.colour }}"))
    report = send(draft, "dry-run").json()["report"]
    assert "found a fault" in report
    assert "Go to the step verse" in report


def test_a_test_run_is_of_a_hidden_team_within_the_limit_on_versions(buyer, draft, person, monkeypatch):
    monkeypatch.setattr(catalog, "MAX_VERSIONS_PER_OWNER", 2)
    launch = send(draft, "test-run").json()["url"]
    assert send(draft, "test-run").json()["url"] == launch
    version = Version.objects.get(listing__owner=buyer)
    assert (version.template, launch) == (TEAM, f"/teams/{version.listing.slug}/launch")
    assert [each.browser.get(launch).status_code for each in (buyer, person())] == [200, 404]
    assert version.listing.slug not in buyer.browser.get("/studio").text
    assert buyer.browser.post(f"/studio/teams/{version.listing.slug}/edit").status_code == 404

    send(draft, "save", text=TEAM + "title: Another")
    assert send(draft, "test-run", revision=2).json()["url"] == launch
    send(draft, "save", text=TEAM + "title: A third", revision=2)
    assert "at most 2 team versions" in send(draft, "test-run", revision=3).json()["error"]
    assert version.listing.versions.count() == 2


@pytest.mark.parametrize("is_launched", [True, False])
def test_a_deleted_draft_leaves_its_test_runs_and_takes_up_no_room(buyer, draft, monkeypatch, is_launched):
    monkeypatch.setattr(catalog, "MAX_VERSIONS_PER_OWNER", 1)
    send(draft, "test-run")
    if is_launched:
        version, terms = Version.objects.get(listing__owner=buyer), Terms(inputs={"lines": "2"})
        run = runs.launch(user=buyer, version=version, goal="rain", cap_micros=100_000, terms=terms)
        send(draft, "save", text=TEAM + "title: Never launched")
        assert send(draft, "test-run", revision=2).status_code == 200
    send(draft, "delete")
    assert (buyer.listings.count(), Version.objects.filter(listing__owner=buyer).count()) == (is_launched, is_launched)
    assert not is_launched or buyer.browser.get(f"/runs/{run.pk}").status_code == 200
    assert save_private_team(owner=buyer, template=TEAM).number == 1


def test_one_account_cannot_take_every_turn_and_nobody_waits_for_one(buyer, draft, person):
    other = drafts.create(owner=person(), text=TEAM)
    with turns.DRY_RUNS.taken_by(buyer):
        assert "busy with other dry runs" in send(draft, "dry-run").json()["report"]
        assert "1 call" in send(other, "dry-run").json()["report"]
        with turns.DRY_RUNS.taken_by(person()):
            assert "busy with other dry runs" in send(other, "dry-run").json()["report"]
    with turns.READINGS.taken_by(buyer), turns.READINGS.taken_by(buyer):
        assert [send(each, "save", text="a").status_code for each in (draft, other)] == [429, 200]
        assert buyer.browser.post("/studio/import").status_code == 429
    assert send(draft, "save", text="a").status_code == 200


def test_editing_a_team_reopens_its_draft_and_keeps_unpublished_work(buyer, person):
    listing = save_private_team(owner=buyer, template=TEAM).listing
    address = f"/studio/teams/{listing.slug}/edit"
    assert address in buyer.browser.get("/studio").text
    assert person().browser.post(address).status_code == 404
    assert buyer.browser.get(address).status_code == 405
    assert buyer.browser.post(address).url == f"/studio/drafts/{buyer.drafts.get(listing=listing, text=TEAM).pk}"

    save_private_team(owner=buyer, template=TEAM + "# second\n")
    buyer.browser.post(address)
    draft = buyer.drafts.get()
    assert (draft.text, draft.revision) == (TEAM + "# second\n", 2)
    assert "No changes" in buyer.browser.get("/studio").text

    drafts.save(draft=draft, text=TEAM + "# mine\n", revision=2)
    save_private_team(owner=buyer, template=TEAM + "# third\n")
    buyer.browser.post(address)
    assert buyer.drafts.get().text == TEAM + "# mine\n"
    assert "Version 3</a> was saved after" in buyer.browser.get(f"/studio/drafts/{draft.pk}").text

    assert drafts.set_aside(draft=draft, text=TEAM + "# another tab\n").listing == listing
    assert buyer.browser.post(address).url == f"/studio/drafts/{draft.pk}"
