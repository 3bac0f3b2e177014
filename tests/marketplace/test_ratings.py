import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from marketplace.accounts import profiles
from marketplace.catalog import publishing
from marketplace.ratings import services
from marketplace.runs import services as runs
from tests.support.evidence import ended, offered


@pytest.fixture
def version(person):
    return offered(person())


def rate(user, version, stars="4", text=""):
    return user.browser.post(f"/teams/{version.listing.slug}/rate", {"stars": stars, "text": text}, follow=True)


def counted(version):
    version.listing.refresh_from_db()
    return version.listing.rating_count, version.listing.rating_total


def test_a_buyer_writes_edits_and_deletes_one_review(version, buyer, client):
    ended(buyer, version)
    rate(buyer, version, "5", "Fine.")
    rate(buyer, version, "2", "<b>Worse\0")
    assert counted(version) == (1, 2)
    rating, here = buyer.ratings.get(), f"/teams/{version.listing.slug}"
    for text in (client.get(here).text, client.get(f"{here}/reviews").text):
        assert all(each in text for each in ("A buyer", "&lt;b&gt;Worse", "2 out of 5", f"report?rating={rating.pk}"))
        assert buyer.email not in text
    profiles.save(user=buyer, handle="basho", name="Bashō", about="")
    assert "Bashō" in client.get(here).text

    owner = version.listing.owner
    publishing.set_visibility(user=owner, listing=version.listing, visibility="private")
    client.force_login(owner)
    assert client.post(f"/reviews/{rating.pk}/delete").status_code == 404
    assert buyer.browser.post(f"/reviews/{rating.pk}/delete").url == "/runs"
    services.remove(rating=rating)
    assert counted(version) == (0, 0)


def test_only_a_verified_stranger_whose_run_did_some_work_may_review(person, buyer):
    creator = person()
    version = offered(creator)
    ended(creator, version)
    assert "your own team" in rate(creator, version).text

    ended(buyer, offered(person()))
    run = runs.launch(user=buyer, version=version, goal="a goal", cap_micros=50_000)
    assert rate(buyer, version).status_code == 403
    runs.stop(run=run)
    assert "done some work and ended" in rate(buyer, version).text

    ended(buyer, version, 0, "template_error")
    buyer.emailaddress_set.update(verified=False)
    assert "Confirm your e-mail address" in rate(buyer, version).text
    assert counted(version) == (0, 0)
    buyer.emailaddress_set.update(verified=True)
    rate(buyer, version, "1")
    assert counted(version) == (1, 1)


def test_a_refused_review_keeps_what_was_typed(version, buyer):
    ended(buyer, version)
    for stars in ("", "0", "6", "4.5", "9" * 5_000, "\0"):
        page = rate(buyer, version, stars, "My words")
        assert (page.status_code, "from 1 to 5 stars" in page.text, "My words" in page.text) == (400, True, True)
    assert "This has 2,001" in rate(buyer, version, "3", "a" * 2_001).text
    assert buyer.browser.post(f"/reviews/{10**30}/delete").status_code == 404
    assert counted(version) == (0, 0)


def test_only_the_creator_replies(person, buyer, client):
    creator = person()
    version = offered(creator)
    ended(buyer, version)
    rate(buyer, version)
    address = f"/reviews/{buyer.ratings.get().pk}/reply"
    assert buyer.browser.post(address, {"reply": "Me again"}).status_code == 404
    assert "This has 2,001" in creator.browser.post(address, {"reply": "a" * 2_001}).text
    assert "&lt;i&gt;Thanks" in creator.browser.post(address, {"reply": "<i>Thanks"}, follow=True).text
    assert "before the review was edited" not in rate(buyer, version).text
    assert "before the review was edited" in rate(buyer, version, "1").text
    creator.browser.post(address, {"reply": "Thanks", "delete": ""})
    assert "The creator replied" not in client.get(f"/teams/{version.listing.slug}").text


def test_the_count_and_total_come_from_what_is_read_under_the_listings_lock(version, person):
    listing, first, second = version.listing, person(), person()
    for each in (first, second):
        ended(each, version)

    def rated(user, stars):
        return services.rate(user=user, listing=listing, stars=stars, text="", now=timezone.now())

    stale = rated(first, 5)
    for change in (lambda: rated(second, 3), lambda: rated(first, 1), lambda: services.remove(rating=stale)):
        with CaptureQueriesContext(connection) as queries:
            change()
        steps = [each["sql"] for each in queries if "ratings_rating" in each["sql"] or " FOR " in each["sql"]]
        assert ('FROM "catalog_listing"' in steps[0], steps[0].endswith("FOR NO KEY UPDATE")) == (True, True)
    assert counted(version) == (1, 3)
