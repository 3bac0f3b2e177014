"""The pages on which a buyer finds a team."""

import html
import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from marketplace.catalog.models import Listing
from marketplace.web.views import browse
from tests.support.finding import described
from tests.support.listings import published


def listed(owner, name, shown=(), **figures):
    listing = published(owner, described(name, "Folds origami.", **dict(shown))).listing
    Listing.objects.filter(pk=listing.pk).update(**figures)
    return listing


def names(page):
    return [each.name for each in page.context["listings"]]


def link(page, text):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{text}', page.text)[1])


@pytest.fixture
def three(buyer):
    listed(
        buyer,
        "one",
        {"category": "games", "tags": ["c++", "paper"]},
        rating_count=1,
        rating_total=5,
        typical_cost_micros=10_000,
    )
    figures = {"rating_count": 20, "rating_total": 80, "install_count": 1_200, "typical_cost_micros": 10_001}
    listed(buyer, "two", {"category": "writing", "tags": ["paper"]}, **figures)
    listed(buyer, "new", {"category": "games"}, permissions=["code"], install_count=1)


@pytest.mark.usefixtures("three")
def test_filters_and_sorting():
    expected = {
        "": ["two", "new", "one"],
        "category=games": ["new", "one"],
        "tag=Paper": ["two", "one"],
        "tag=paper&tag=c%2B%2B": ["one"],
        "price=0.01": ["one"],
        "rating=4": ["two", "one"],
        "without=code&without=memory": ["two", "one"],
        "sort=rating": ["two", "one", "new"],
        "sort=cost": ["one", "two", "new"],
        "sort=new": ["new", "two", "one"],
        "category=data": [],
    }
    assert {query: names(Client().get(f"/teams?q=origami&{query}")) for query in expected} == expected


@pytest.mark.usefixtures("three")
def test_links_keep_the_search_and_cards_show_only_real_figures(client, monkeypatch):
    monkeypatch.setattr(browse, "TEAMS_PER_PAGE", 2)
    first = client.get("/teams?q=orgiami")
    assert "“orgiami” as <strong>origami</strong>" in first.text
    assert [first.text.count(text) for text in ("★", "1,200</strong> installs", "Typically", "By Creator")] == [
        1,
        1,
        1,
        2,
    ]
    second = client.get(f"/teams{link(first, 'Next')}")
    games = client.get(f"/teams{link(second, 'Games <span>2')}")
    tagged = client.get(f"/teams{link(games, re.escape('c++'))}")
    untagged = client.get(link(tagged, '<span class="unseen">Remove the tag'))
    assert [names(page) for page in (second, games, tagged, untagged)] == [
        ["one"],
        ["new", "one"],
        ["one"],
        ["new", "one"],
    ]


def test_a_bad_address_names_what_was_left_out_and_shows_the_rest(client):
    bad = {"q=%00": "Search", f"q={'x' * 201}": "Search", "tag=%00": "Tag", "category=<b>": "Category"}
    bad |= {"price=1e999": "Typical cost of a run", "rating=NaN": "Rating", "sort=owner__email": "Sort by"}
    for query, label in bad.items():
        page = client.get(f"/teams?{query}&page={'9' * 5_000}")
        assert (page.status_code, f"“{label}” was left out" in page.text, bool(names(page))) == (400, True, True)
        assert "<b>" not in page.text


def test_a_described_job_goes_on_to_the_suggested_teams_form(buyer, person):
    slug, browser = listed(buyer, "folder").slug, person().browser
    job = "I need <b>origami</b> cranes for a wedding"
    assert names(browser.get("/suggest")) == []
    page = browser.post("/suggest", {"goal": job}, follow=True)
    assert (names(page), html.escape(job) in page.text) == (["folder"], True)
    assert f'formaction="/teams/{slug}/draft"' in page.text
    assert html.escape(job) in browser.post(f"/teams/{slug}/draft", {"goal": job}, follow=True).text
    assert "No team says" in browser.post("/suggest", {"goal": "qwrtp\0 " * 50_000}, follow=True).text


def test_crawlers_are_given_the_public_listings_and_their_creators(buyer, client, settings):
    settings.PUBLIC_URL = "https://store.example"
    slug = listed(buyer, "one").slug
    listed(buyer, "two")
    addresses = re.findall("<loc>https://store.example(.*?)</loc>", client.get("/sitemap.xml").text)
    assert {"/", "/teams", "/teams/solo", f"/teams/{slug}"} < set(addresses)
    assert [each for each in addresses if "creators" in each] == [f"/creators/creator-{buyer.pk}"]
    assert "Sitemap: https://store.example/sitemap.xml\n" in client.get("/robots.txt").text


def test_the_number_of_queries_does_not_grow_with_the_store(buyer, person):
    slug = listed(person(), "first").slug
    buyer.browser.post("/suggest", {"goal": "Fold origami"})
    pages = ["/", "/teams", "/teams?q=orgiami", "/suggest", f"/teams/{slug}", "/sitemap.xml", "/api/v1/teams?q=origami"]

    def queries(address):
        buyer.browser.get(address)
        with CaptureQueriesContext(connection) as captured:
            assert buyer.browser.get(address).status_code == 200
        return len(captured)

    few = list(map(queries, pages))
    for number in range(4):
        listed(person(), f"more-{number}", {"tags": [f"tag {number}"]}, install_count=3)
    assert list(map(queries, pages)) == few
