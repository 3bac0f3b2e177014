"""Ranks, the frontier and its plot, and searching by score."""

import random
import re
from types import SimpleNamespace

import pytest

from agents_runtime.template import parse_team
from marketplace.catalog.models import Listing
from marketplace.catalog.services import add_version, save_private_team
from marketplace.measurements import queries
from marketplace.moderation import sanctions
from marketplace.scores import boards
from marketplace.web import plots
from tests.support.listings import published, submitted
from tests.support.measuring import measured, stored_suite
from tests.support.operators import made_operator
from tests.support.suites import TEAM


def text_of(name):
    return TEAM.replace("name: coder", f"name: {name}\nsummary: Folds origami.")


@pytest.fixture
def suite():
    return stored_suite(range(2, 7))


@pytest.fixture
def entered(buyer, suite):
    def enter(name, passes, each_micros=1_000, *, visibility="public", **conditions):
        return measured(
            published(buyer, text_of(name), visibility), suite, passes, each_micros=each_micros, **conditions
        )

    return enter


def names(slugs):
    return [each.split("-")[0] for each in slugs]


def ranks(client, suite, **query):
    rows = client.get(f"/api/v1/leaderboards/{suite.slug}", query).json()["results"]
    return [(*names([each["team"]]), each["rank"], each["is_on_frontier"]) for each in rows]


def test_a_leaderboard_ranks_by_passes_then_cost_and_draws_the_frontier(client, suite, entered):
    measured("solo", suite, 1, each_micros=100)
    for team in (("best", 5, 9_000), ("dear", 3, 5_000), ("fair", 3, 2_000), ("twin", 3, 2_000), ("idle", 0, 0)):
        entered(*team)
    entered("elsewhere", 5, model="a/b + c")

    expected = [("best", 1, True), ("fair", 2, True), ("twin", 2, True), ("dear", 4, False), ("solo", 5, True)]
    assert ranks(client, suite) == [*expected, ("idle", 6, False)]
    assert ranks(client, suite, model="a/b + c") == [("elsewhere", 1, True)]
    page = client.get(f"/leaderboards/{suite.slug}").text
    assert names(re.findall(r'href="/teams/([\w-]+)"', page)) == ["best", "fair", "twin", "dear", "solo", "idle"]
    assert re.findall(r'class="dot best" x="(.*?)" y="(.*?)"', page) == [
        ("1.00%", "80.00%"),
        *[("20.00%", "40.00%")] * 2,
        ("90.00%", "0.00%"),
    ]
    linked = re.findall(r'href="(/leaderboards/.*?)"', client.get("/leaderboards").text)
    assert ["elsewhere" in client.get(each).text for each in linked] == [False, True]
    for prefix in ("", "/api/v1"):
        assert client.get(f"{prefix}/leaderboards/{suite.slug}?model=none").status_code == 404
        assert client.get(f"{prefix}/leaderboards/none").status_code == 404


def test_only_the_version_that_a_public_team_offers_has_a_place(buyer, person, client, suite, entered):
    measured("solo", suite, 1)
    add_version(Listing.objects.get(slug="solo"), parse_team(text_of("solo")))
    entered("kept", 2)
    measured(submitted(buyer, text_of("kept") + "tags: [new]\n"), suite, 5)
    entered("quiet", 5, visibility="unlisted")
    measured(save_private_team(owner=buyer, template=text_of("hidden")), suite, 5)
    entered("changed", 5)
    published(buyer, text_of("changed") + "tags: [new]\n")
    sanctions.take_down(operator=made_operator(person()), listing=entered("banned", 5).version.listing, reason="Spam.")

    assert ranks(buyer.api, suite) == [("kept", 1, True), ("solo", 2, False)]
    for address in ("/leaderboards", f"/leaderboards/{suite.slug}"):
        assert re.findall("quiet-|hidden-|changed|banned|5 of 5", buyer.browser.get(address).text) == []


def test_search_sorts_by_one_leaderboard_with_the_unmeasured_last(buyer, client, suite, entered):
    published(buyer, text_of("unmeasured"))
    weak = entered("weak", 1).version
    entered("dear", 4, 2_000)
    entered("cheap", 4)
    measured("solo", suite, 5)
    measured(weak, other := stored_suite(), 3)

    def found(**query):
        query |= {"q": "origami", "sort": "score"}
        rows, page = client.get("/api/v1/teams", query).json()["results"], client.get("/teams", query).text
        assert re.findall(r'<h3><a href="/teams/(.*?)"', page)[0] == rows[0]["slug"]
        told = [(each["name"], each.get("score", {}).get("passed")) for each in rows]
        assert re.findall(r"Passed <strong>(\d)", page) == [str(passed) for _, passed in told if passed]
        return told

    assert found() == [("cheap", 4), ("dear", 4), ("weak", 1), ("unmeasured", None)]
    assert found(suite=other.slug, model=queries.current_model())[0] == ("weak", 3)
    assert client.get("/api/v1/teams?sort=score").json()["results"][0]["slug"] == "solo"
    for field in ("suite", "model"):
        refused = client.get(f"/api/v1/teams?sort=score&{field}=none")
        assert (refused.status_code, refused.json()["error"]["field"]) == (400, field)
        page = client.get(f"/teams?sort=score&{field}=none")
        assert (page.status_code, f"has that {field}" in page.text, "cheap" in page.text) == (400, True, True)
    assert client.get("/api/v1/teams?sort=luck").json()["error"]["field"] == "sort"


def test_a_store_with_no_score_says_so(client):
    for address in ("/leaderboards", "/teams?sort=score"):
        assert "No team has a score" in client.get(address).text


def test_the_frontier_is_whatever_no_other_team_beats_and_every_mark_is_inside_the_plot():
    draw, version = random.Random(7), SimpleNamespace(listing=SimpleNamespace(title="A team with a very long title"))
    for _ in range(300):
        costs = [draw.choice([0, 1, 3, 10, 99]) * 10 ** draw.randrange(9) for _ in range(4)]
        scores = [
            SimpleNamespace(passed=draw.randrange(5), total=4, spent_micros=draw.choice(costs), version=version)
            for _ in range(draw.randrange(1, 8))
        ]
        entries = boards.ranked(scores)
        for entry in entries:
            own = entry.score
            rivals = [each for each in scores if each.passed >= own.passed and each.spent_micros <= own.spent_micros]
            assert entry.is_on_frontier == (own.passed > 0 and all(each == own for each in rivals))
        plot = plots.scatter(entries)
        assert all(0 <= dot.x <= 1 and 0 <= dot.whisker[0] <= dot.y <= dot.whisker[1] <= 1 for dot in plot.dots)
        assert all(cheaper.x <= better.x and cheaper.y >= better.y for cheaper, better in plot.frontier)
        assert 2 <= len(plot.ticks) <= 4
