"""Statements, the low-balance notice, and the way from a short wallet to more credit."""

import csv
import io
from datetime import UTC, datetime
from decimal import Decimal

from django.utils import timezone

from marketplace.accounts import mail
from marketplace.earnings import services as earnings
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import OWNERS_ACCOUNTS
from marketplace.ledger.models import Transfer
from marketplace.payments import notices
from marketplace.runs import services
from tests.support import deals
from tests.support.listings import published
from tests.support.organisations import organisation
from tests.support.payments import USD, topped_up
from tests.support.runs import launch


def granted_at(person, micros, *when):
    source, destination = (person.wallet.accounts.get(kind=kind) for kind in ("demo_source", "available"))
    moved = {"kind": "demo_grant", "source": source, "destination": destination, "amount_micros": micros}
    Transfer.objects.create(key=str(when), created_at=datetime(*when, tzinfo=UTC), **moved)


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_a_month_opens_where_the_one_before_closed(buyer):
    granted_at(buyer, 1, 2023, 12, 31, 23, 59, 59, 999_999)
    granted_at(buyer, 20, 2024, 1, 1)
    granted_at(buyer, 300, 2024, 2, 1)
    for month, amounts in {"2023-12": (0, 1), "2024-01": (1, 21), "2024-03": (321, 321), "": (0, USD + 321)}.items():
        available = buyer.browser.get(f"/wallet/statement?month={month}").context["balances"][0]
        assert (available.opening_micros, available.closing_micros) == amounts
    rows = table(buyer.browser.get("/wallet/statement.csv?month=2024-01"))
    assert [row["available"] for row in rows] == ["0.000001", "0.000020", "0.000021"]
    [line] = buyer.api.get("/api/v1/wallet/statement?month=2024-01").json()["results"]
    assert line["changes_micros"] == {"available": 20}
    for month in ("2024-13", "0000-01", "soon", "%00"):
        assert "such as 2027-01" in buyer.browser.get(f"/wallet/statement.csv?month={month}", follow=True).text
        assert buyer.api.get(f"/api/v1/wallet/statement?month={month}").status_code == 400


def test_every_line_is_named_and_linked_and_an_earner_learns_no_goal(stripe, buyer, person):
    top_up, version = topped_up(stripe, buyer), deals.priced(creator := person(), "per_run", stake_micros=7)
    run = deals.ended(services.launch(user=buyer, version=version, goal="=1+1", cap_micros=300_000))
    earnings.mature(now=timezone.now().replace(year=2999, day=1))
    bought, earned = (table(each.browser.get("/wallet/statement.csv")) for each in (buyer, creator))
    receipt = ("'=1+1", f"http://testserver/runs/{run.pk}/receipt")
    assert {row["what"]: (row["about"], row["link"]) for row in bought[2:-1]} == {
        "Top-up": ("Payment", top_up.page_url),
        **dict.fromkeys(["Cap held", "Charged", "Fee", "Unspent cap returned"], receipt),
    }
    assert (earned[-2]["earnings"], earned[-2]["link"]) == (
        "0.080000",
        f"http://testserver/teams/{version.listing.slug}",
    )
    assert str(run.pk) not in creator.browser.get("/wallet/statement").text
    for owner, (*rows, closing) in [(buyer, bought), (creator, earned)]:
        for kind in OWNERS_ACCOUNTS:
            assert (
                sum(Decimal(row[kind]) for row in rows)
                == Decimal(closing[kind])
                == Decimal(deals.has(owner, kind)) / USD
            )


def test_a_low_balance_is_mailed_once_for_each_fall(buyer, mailoutbox, monkeypatch):
    def mailed():
        notices.send_due()
        return len(mailoutbox)

    buyer.browser.post("/wallet/notice", {"threshold": "0.95"})
    run = launch(buyer)
    assert mailed() == 0  # a hold is not spending
    deals.ended(run, spent_micros=60_000)
    with monkeypatch.context() as patch:
        patch.setattr(mail, "send", lambda message: False)
        assert mailed() == 0
    assert (mailed(), mailed(), mailoutbox[0].to) == (1, 1, [buyer.email])
    assert "· low" in buyer.browser.get("/runs").text
    ledger.grant_demo_credit(wallet=buyer.wallet, amount_micros=10_000, reference="more")
    assert (mailed(), "· low" in buyer.browser.get("/runs").text) == (1, False)
    deals.ended(launch(buyer), spent_micros=1)
    assert mailed() == 2
    buyer.browser.post("/wallet/notice", {"threshold": "5"})
    assert (mailed(), buyer.browser.post("/wallet/notice", {"threshold": "-1"}).status_code) == (2, 400)


def test_an_organisations_notice_goes_to_its_owners(buyer, person, mailoutbox, django_assert_num_queries):
    firm = organisation(buyer, member := person(), micros=USD)
    buyer.browser.post(f"/organisations/{firm.pk}/wallet/notice", {"threshold": "1"})
    deals.ended(launch(member, organisation=firm))
    mailoutbox.clear()
    notices.send_due()
    assert [(each.to, f"/organisations/{firm.pk}/wallet" in each.body) for each in mailoutbox] == [
        ([buyer.email], True)
    ]
    with django_assert_num_queries(1):
        assert notices.balance_of(firm.party_id).is_low


def test_a_short_wallet_leads_to_adding_credit(buyer, person):
    firm, version = organisation(buyer, member := person()), published(person(), deals.TEAM)

    def refused(user, **more):
        return user.browser.post(f"/teams/{version.listing.slug}/launch", {"goal": "a goal", "cap": "2", **more}).text

    assert 'href="/wallet#add-credit"' in refused(buyer)
    assert f'href="/organisations/{firm.pk}/wallet#add-credit"' in refused(buyer, organisation=firm.pk)
    assert "Only an owner of the organisation can add credit" in refused(member, organisation=firm.pk)
