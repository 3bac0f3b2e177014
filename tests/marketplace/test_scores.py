"""What a listing, a score's page and the API show of measurements, and to whom."""

import re

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from agents_runtime.evals.attempts import Result
from agents_runtime.evals.marks import Mark
from agents_runtime.evals.suite import Suite
from marketplace.catalog import publishing
from marketplace.catalog.queries import latest_version
from marketplace.measurements import batches, queries, results, suites
from marketplace.moderation import sanctions
from marketplace.personal_data import deletion
from marketplace.runs import services
from tests.support.carrying import carried
from tests.support.listings import published, submitted
from tests.support.measuring import measured, stored_suite
from tests.support.operators import made_operator
from tests.support.suites import CANARY, TEAM, solution
from tests.support.sweeping import addresses_of, text_of

TEN = range(2, 12)


def words(response):
    assert response.status_code == 200
    return " ".join(strip_tags(response.text.replace("><", "> <")).split())


def lacking(text, *expected):
    return [each for each in expected if each not in text]


@pytest.fixture
def ran(model):
    """Makes the function that `measured` calls for each case's run."""
    model.script = lambda request: solution(2)
    return lambda user, version: (
        lambda: carried(services.launch(user=user, version=version, goal="x", cap_micros=50_000))
    )


def test_a_listing_shows_its_score_beside_the_baseline_of_the_same_suite_and_model(buyer, client):
    version, suite = published(buyer, TEAM), stored_suite(TEN, title="<b>Times</b>", effort_minutes=1)
    measured("solo", suite, 2, each_micros=500)
    measured("solo", suite, 7, model="another")
    measured("solo", stored_suite(range(3, 13)), 6)
    score = measured(version, suite, 9, each_micros=1_800)

    page = client.get(f"/teams/{version.listing.slug}")
    assert not lacking(
        words(page),
        f"&lt;b&gt;Times&lt;/b&gt; 10 cases on {queries.current_model()}",
        "9 of 10 · $0.002 a success",
        "Solo baseline 2 of 10 · $0.0025 a success",
        "Against Solo: 7 gained and 0 lost. More than chance explains (p = 0.016).",
        "The baseline Retry has no score yet",
        "95% interval 60% to 98% 6% to 51%",
        "Leverage (an estimate) 500 times 400 times",
        "Failed: wrong result 1 8",
    )
    assert re.findall(r'class="bar" width="(.*?)"', page.text) == ["90.00%", "20.00%"]
    assert re.findall("[67] of 10|own suite|odel-judged", page.text) == []

    (told,) = client.get(f"/api/v1/teams/{version.listing.slug}/scores").json()["results"]
    assert (told["id"], told["summary"]["cost_per_success_micros"], told["suite"]["cases"]) == (score.pk, 2_000, 10)
    assert [(each["team"], each["difference"]) for each in told["baselines"]] == [
        ("solo", {"gained": 7, "lost": 0, "p_value": 2 / 2**7, "is_beyond_chance": True})
    ]


def test_an_unfinished_measurement_and_an_earlier_versions_score_give_no_number(buyer, client):
    suite, first = stored_suite(), published(buyer, TEAM)
    measured(first, suite, 3)
    second = published(buyer, TEAM + "summary: Again.\n")
    begun = batches.open_measurement(second, suite, queries.current_model(), suite.case_cap_micros)
    for attempt in begun.attempts.all()[:2]:
        results.record(attempt, Result(case=attempt.case, mark=Mark.PASSED))

    team = f"/teams/{second.listing.slug}"
    for browser in (client, buyer.browser):
        assert re.findall(r"no score yet|\d of \d", words(browser.get(team))) == ["no score yet"]
        assert browser.get(f"{team}/scores/{begun.pk}").status_code == 404
    assert client.get(f"/api/v1{team}/scores").json()["results"] == []
    assert client.get("/api/v1/leaderboards").json()["results"] == []
    assert "3 of 3" in words(client.get(f"{team}/versions/1"))
    assert client.get(f"/api/v1{team}/scores?version=1").json()["results"][0]["summary"]["passed"] == 3
    asked = [client.get(f"/api/v1{team}/scores?version={each}").status_code for each in ("x", 0, 3, 10**30)]
    assert asked == [400, 400, 404, 404]


def test_a_creators_suite_and_a_rubric_are_labelled_wherever_their_score_is(buyer, client, ran):
    case = {"id": "a", "goal": "A poem.", "rubric": {"criteria": ["It rhymes."], "reference": f"Roses {CANARY}"}}
    suite = suites.add_own(owner=buyer, suite=Suite.model_validate({"name": "verse", "cases": [case]}))
    version = published(buyer, TEAM)
    measured("solo", suite, 0)
    score, team = measured(version, suite, 1, run=ran(buyer, version)), f"/teams/{version.listing.slug}"
    run_id = score.attempts.get().run_id

    for address in (team, f"{team}/scores/{score.pk}", f"/leaderboards/{suite.slug}", f"/measured/{run_id}"):
        assert not lacking(words(client.get(address)), "Creator's own suite", "Model-judged")
    told = client.get(f"/api/v1/leaderboards/{suite.slug}").json()["suite"]
    assert (told["is_creators_own"], told["is_model_judged"]) == (True, True)
    for address in ("/leaderboards", "/api/v1/leaderboards", "/teams/solo", "/teams?sort=score"):
        assert suite.slug not in client.get(address).text
    assert "no score yet" in words(client.get("/teams/solo"))

    known = {"slug": version.listing.slug, "score_id": score.pk, "suite": suite.slug, "measured_id": run_id}
    ours = [each for each in addresses_of(known) if re.search("/scores|/leaderboards|^/measured", each)]
    assert [each for each in ours if CANARY in text_of(client.get(each))] == []


def test_anyone_can_replay_the_runs_behind_a_score_until_the_team_is_taken_down(person, client, ran):
    creator, suite, solo = person(), stored_suite([2]), latest_version(user=None, slug="solo")
    version, other = published(creator, TEAM), ran(creator, solo)()
    measured(solo, suite, 0, run=ran(creator, solo))
    score, team = measured(version, suite, 1, run=ran(creator, version)), f"/teams/{version.listing.slug}"

    own, baseline = re.findall(r'href="(/measured/.*?)"', client.get(f"{team}/scores/{score.pk}").text)
    assert f"Case Own/2 of {suite.title}: passed" in words(client.get(own))
    assert f"Case Own/2 of {suite.title}: failed (wrong result)" in words(client.get(baseline))
    assert "times_2" in client.get(f"{own}/files/main.py").text
    assert client.get(f"{own}/events").json()["results"][-1]["type"] == "run.ended"
    assert client.get(f"/measured/{other.pk}").status_code == 404
    (case,) = client.get(f"/api/v1{team}/scores/{score.pk}/cases").json()["results"]
    assert [(each["result"]["mark"], each["replay"]) for each in case["teams"].values()] == [
        ("passed", f"http://testserver{own}"),
        ("wrong_result", f"http://testserver{baseline}"),
    ]

    sanctions.take_down(operator=made_operator(person()), listing=version.listing, reason="Spam.")
    closed = (own, f"{own}/files", f"{team}/scores/{score.pk}", f"/api/v1{team}/scores/{score.pk}/cases")
    assert {client.get(each).status_code for each in closed} == {404}
    assert (client.get(baseline).status_code, creator.browser.get(own).status_code) == (200, 200)


def test_a_score_is_as_private_as_its_version(buyer, person, client, ran):
    suite, solo = stored_suite([2], owner=buyer), latest_version(user=None, slug="solo")
    published(buyer, TEAM, "unlisted")
    version = submitted(buyer, TEAM + "summary: Again.\n", "unlisted")
    baseline = measured(solo, suite, 0, run=ran(buyer, solo))
    score = measured(version, suite, 1, run=ran(buyer, version))
    addresses = [f"/teams/{version.listing.slug}/scores/{score.pk}"]
    addresses += [f"/measured/{each.attempts.get().run_id}" for each in (score, baseline)]

    def statuses(browser):
        return {browser.get(each).status_code for each in addresses}

    assert (statuses(buyer.browser), statuses(person().browser)) == ({200}, {404})
    publishing.approve(version=version)
    assert statuses(client) == {200}
    guessable = [f"/teams/solo/scores/{each.pk}" for each in (score, baseline)]
    assert {client.get(each).status_code for each in (*guessable, f"/leaderboards/{suite.slug}")} == {404}
    publishing.withdraw(user=buyer, version=version)
    assert statuses(client) == {404}


def test_a_baseline_outlives_the_account_that_paid_for_it(person, client, ran):
    payer, solo = person(), latest_version(user=None, slug="solo")
    score = measured(solo, stored_suite([2]), 1, run=ran(payer, solo))
    deletion.delete(user=payer)
    assert "Own/2 Passed (run erased)" in words(client.get(f"/teams/solo/scores/{score.pk}"))
    assert client.get(f"/measured/{score.attempts.get().run_id}").status_code == 404
    assert (
        client.get(f"/api/v1/teams/solo/scores/{score.pk}/cases").json()["results"][0]["teams"]["solo"]["replay"]
        is None
    )


def test_every_score_of_a_version_is_linked_with_the_stores_suites_first(buyer, client):
    version, retired = published(buyer, TEAM), stored_suite([5])
    retired.retired_at = timezone.now()
    retired.save(update_fields=["retired_at"])
    made = [
        measured(version, each, 1).pk
        for each in (stored_suite([2]), stored_suite([3]), retired, stored_suite(owner=buyer))
    ]
    linked = re.findall(r"/scores/(\d+)", client.get(f"/teams/{version.listing.slug}").text)
    assert list(map(int, linked)) == [made[1], made[0], *made[2:]]
