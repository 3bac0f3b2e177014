import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agents_runtime.template import parse_team
from marketplace.accounts.models import User
from marketplace.catalog import publishing
from marketplace.catalog.models import Listing
from marketplace.catalog.services import add_version, save_private_team
from marketplace.ratings import services as ratings
from marketplace.receipts import keys
from tests.support.evidence import ended, offered, team
from tests.support.listings import submitted

PRESENTED = """
title: '"Haiku" <b>'
category: writing
tags: [c++, 诗]
licence: MIT
tools: [fetch]
hosts: [poems.example]
inputs:
  items: {type: integer, min: 1, max: 5, description: How many <i>poems</i>.}
readme: |
  # Use
  <script>alert(1)</script> ![a pixel](https://example.com/p.png) [site](https://example.com) [bad](javascript:1)
"""


def page(browser, version):
    response = browser.get(f"/teams/{version.listing.slug}")
    assert response.status_code == 200
    assert "img-src 'self' data:;" in response["Content-Security-Policy"]  # or a README's diagram could fetch one
    return " ".join(response.text.split())


def missing(text, *expected):
    return [each for each in expected if each not in text]


def test_a_visitor_sees_the_whole_team_and_its_text_stays_text(person, buyer, client, settings):
    settings.PUBLIC_URL = "https://store.example"
    creator = person()
    add_version(offered(creator).listing, parse_team(team(PRESENTED)), notes="Second <u>cut")
    version = offered(creator, team(PRESENTED))
    ended(buyer, version, 20_000, seconds=45)
    text, here = page(client, version), f"/teams/{version.listing.slug}"
    assert not missing(
        text,
        *("<h3>Use</h3>", "[Image: a pixel]", '<a href="https://example.com" rel="nofollow noopener noreferrer">'),
        *("A whole number from 1 to 5.", "Use the tool fetch", "Reach poems.example", "Second &lt;u&gt;cut"),
        *("$0.02", "45 s", "1 of 1", "MIT", "?category=writing", "?tag=c%2B%2B", f"/creators/creator-{creator.pk}"),
        *(f"{here}/versions/2/fork", f"{here}/report", f'rel="canonical" href="https://store.example{here}"'),
        'property="og:title" content="&quot;Haiku&quot; &lt;b&gt;"',
    )
    unwanted = ("<script>", "p.png", 'href="javascript', "<b>", "<i>", "noindex", "Manage", 'id="state"', creator.email)
    assert [each for each in unwanted if each in text] == []


def test_closed_and_unlicensed_teams_offer_no_fork_and_no_prompt(person, client):
    for more in ("licence: MIT\nprompts: closed", ""):
        text = page(client, offered(person(), team(more)))
        assert [each for each in ("/fork", "syllables") if each in text] == []
    assert "/teams/solo/versions/1/fork" in client.get("/teams/solo").text


def test_only_insiders_see_a_version_that_is_not_approved(buyer, client):
    first = offered(buyer, visibility="unlisted")
    second = submitted(buyer, team("title: Unread\nreadme: Unread"), "unlisted")
    assert not missing(page(buyer.browser, first), "Version 2 is waiting for review", "version 1</a>", "Manage")
    publishing.reject(version=second, reason="Too terse.")
    assert "Version 2 was rejected.</strong> Too terse." in page(buyer.browser, first)
    assert re.findall("noindex|Unread|Version 2|Too terse", page(client, first)) == ["noindex"]


def test_a_parent_keeps_its_credit_and_is_linked_only_while_it_is_public(person, buyer, client):
    parent, fork = offered(buyer, team("title: Elder")), offered(person())
    Listing.objects.filter(pk=fork.listing_id).update(forked_from=parent)
    seen = {}
    for visibility in ("public", "unlisted", "private"):
        publishing.set_visibility(user=buyer, listing=parent.listing, visibility=visibility)
        text = page(client, fork)
        seen[visibility] = "Elder" in text, parent.listing.slug in text
    assert seen == {"public": (True, True), "unlisted": (True, False), "private": (True, False)}
    assert "Elder, version 1" in page(buyer.browser, fork)


def test_queries_do_not_grow_with_runs_reviews_or_versions(person, buyer):
    creator, counts = person(), []
    for more in (1, 4):
        for number in range(more):
            version, reviewer = offered(creator, team(f"readme: take {more} {number}")), person()
            ended(reviewer, version)
            ratings.rate(user=reviewer, listing=version.listing, stars=4, text="Good.", now=timezone.now())
        keys.in_use(version.listing)  # or the first visit would make it
        with CaptureQueriesContext(connection) as queries:
            page(buyer.browser, version)
            buyer.browser.get(f"/teams/{version.listing.slug}/reviews")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_profile_shows_public_teams_only(buyer, client):
    offered(buyer, team(name="quiet"), visibility="unlisted")
    save_private_team(owner=buyer, template=team(name="hidden"))
    address = f"/creators/creator-{buyer.pk}"
    assert not missing(client.get(address).text, "No public teams yet", "noindex")

    offered(buyer, team(name="shown"))
    for browser in (client, buyer.browser):
        text = browser.get(address).text
        assert set(re.findall(r"/teams/(\w+)-", text)) == {"shown"}
        assert ("og:title" in text, "noindex" in text, buyer.email in text) == (True, False, False)

    User.objects.filter(pk=buyer.pk).update(suspended_at=timezone.now())
    assert client.get(address).status_code == 404


def test_nine_in_ten_is_said_only_of_ten_runs_or_more(person, buyer, client):
    version = offered(person())
    for micros in range(1_000, 10_000, 1_000):
        ended(buyer, version, micros)
    assert "The dearest: $0.009" in page(client, version)
    ended(buyer, version, 1_000)
    assert "Nine in ten: up to $0.009" in page(client, version)
