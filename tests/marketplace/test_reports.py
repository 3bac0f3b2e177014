import pytest
from django.test import Client
from django.utils import timezone

from marketplace.catalog.services import save_private_team
from marketplace.moderation import reports
from marketplace.moderation.models import Letter, Report
from marketplace.personal_data import deletion
from marketplace.ratings import queries as rating_queries
from marketplace.ratings import services as ratings
from tests.support.evidence import ended
from tests.support.listings import published
from tests.support.operators import POET, logged, made_operator


@pytest.fixture
def listing(person):
    return published(person(), POET).listing


@pytest.fixture
def rating(listing, buyer):
    ended(buyer, listing.offered)
    return ratings.rate(user=buyer, listing=listing, stars=1, text="<i>Rude</i>", now=timezone.now())


def send(slug, client=None, query="", address="192.0.2.1", **typed):
    form = {"cause": "harmful", **typed}
    return (client or Client()).post(f"/teams/{slug}/report{query}", form, REMOTE_ADDR=address)


def test_only_what_can_be_opened_can_be_reported(listing, rating, buyer):
    private = save_private_team(owner=buyer, template=POET).listing
    assert send(private.slug).status_code == send("solo", query=f"?rating={rating.pk}").status_code == 404
    assert {send(listing.slug, query=f"?rating={bad}").status_code for bad in ("", "x", "²", "9" * 5_000)} == {404}
    assert "&lt;i&gt;Rude" in Client().get(f"/teams/{listing.slug}/report?rating={rating.pk}").text
    assert not Report.objects.exists()


def test_a_refused_report_keeps_its_text_and_one_sent_twice_counts_once():
    for typed, said in [
        ({"cause": "x"}, "Choose what"),
        ({"text": "kept" * 501}, "2,004"),
        ({"cause": "other"}, "Say"),
    ]:
        refused = send("solo", **typed)
        assert (refused.status_code, said in refused.text, typed.get("text", "") in refused.text) == (400, True, True)
    assert [send("solo", text="a\0").status_code for _ in range(2)] == [302, 302]
    assert Report.objects.get().text == "a\ufffd"


def test_a_flood_of_visitors_is_bounded_and_shuts_out_no_account(listing, buyer, monkeypatch):
    for name, limit in {"MAX_A_DAY": 1, "MAX_OPEN_PER_SUBJECT": 2, "MAX_OPEN": 3}.items():
        monkeypatch.setattr(reports, name, limit)
    send("solo", address="2001:db8::1")
    assert "1 reports in a day" in send(listing.slug, address="2001:db8::2").text
    send("solo", address="192.0.2.2")
    assert "already wait" in send("solo", address="192.0.2.3").text
    send(listing.slug, address="192.0.2.3")
    assert send(listing.slug, address="192.0.2.4").status_code == 429
    assert send("solo", buyer.browser).status_code == 302
    assert Report.objects.count() == 4


def test_an_operator_dismisses_one_report_and_upholds_the_rest(listing, person):
    operator = made_operator(person()).browser
    for text in "abc":
        send(listing.slug, text=f"<b>{text}")
    first, second, _ = (f"/operator/reports/{each.pk}" for each in Report.objects.order_by("pk"))
    assert "&lt;b&gt;a" in operator.get(first).text
    assert [operator.post(first, {"action": "dismiss"}).status_code for _ in range(2)] == [302, 409]
    operator.post(second, {"action": "take_down", "reason": "Harmful"})
    assert [each.state for each in Report.objects.order_by("pk")] == ["dismissed", "upheld", "upheld"]
    assert Client().get(f"/teams/{listing.slug}").status_code == 404


def test_an_operator_removes_a_reply_and_then_the_review(listing, rating, person, buyer):
    operator = made_operator(person()).browser
    ratings.reply(user=listing.owner, rating=rating, text="Ruder", now=timezone.now())
    for action, left in [("remove_reply", [""]), ("remove", [])]:
        send(listing.slug, query=f"?rating={rating.pk}")
        page = f"/operator/reports/{Report.objects.get(state='open').pk}"
        assert f'value="{action}"' in operator.get(page).text
        operator.post(page, {"action": action, "reason": "Abuse"})
        assert [each.reply for each in rating_queries.of(listing)] == left
    listing.refresh_from_db()
    assert (listing.rating_count, Report.objects.count()) == (0, 0)
    assert [each.to for each in Letter.objects.order_by("pk")] == [listing.owner, buyer]
    assert logged()[-1][2:] == ("Abuse", {"author": f"user {buyer.pk}", "stars": 1}, {})


def test_what_an_operator_removed_cannot_be_posted_again(listing, rating, person, buyer):
    operator, creator, here = made_operator(person()), Client(), f"/teams/{listing.slug}"
    creator.force_login(listing.owner)
    ratings.reply(user=listing.owner, rating=rating, text="Ruder", now=timezone.now())
    reports.remove_reply(operator=operator, rating=rating, reason="Abuse")
    assert "removed your reply" in creator.post(f"/reviews/{rating.pk}/reply", {"reply": "Ruder"}).text

    reports.remove_review(operator=operator, rating=rating, reason="Abuse")
    assert buyer.browser.post(f"/reviews/{rating.pk}/delete").status_code == 404
    ratings.remove(rating=rating)  # as a deletion that was sent just before the removal would
    again = buyer.browser.post(f"{here}/rate", {"stars": "1", "text": "Again"})
    assert (again.status_code, "removed your review" in again.text, "Delete review" in again.text) == (403, True, False)
    assert creator.get(f"/reviews/{rating.pk}/reply").status_code == 404
    assert send(listing.slug, query=f"?rating={rating.pk}").status_code == 404
    listing.refresh_from_db()
    assert (listing.rating_count, listing.rating_total, rating_queries.spread(listing)[-1].count) == (0, 0, 0)
    assert list(listing.ratings.values_list("text", "reply")) == [("", "")]

    deletion.delete(user=buyer)
    assert not listing.ratings.exists()
