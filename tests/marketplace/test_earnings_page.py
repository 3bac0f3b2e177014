import csv
import io
import uuid

from marketplace.earnings import services as earnings
from marketplace.payouts import spreadsheet
from tests.support.deals import ended, has, order, priced
from tests.support.earning import earned, onboarded, paid_out


def test_the_pages_add_up_and_show_nothing_of_a_buyer(buyer, person, stripe):
    creator = person()
    earnings.refund(earned(creator, 700_000))
    earned(creator, 3_000_000, role="person")
    earned(person(), 1_000_000, royalties=[(creator.party_id, 1_000)])
    run = ended(order(buyer, priced(creator, "per_run")))
    onboarded(creator, stripe)
    paid_out(creator, 2_000_000)

    shown = creator.browser.get("/earnings").context
    assert [shown[f"{name}_micros"] for name in ("maturing", "available", "paid_out", "total")] == [
        80_000,
        1_100_000,
        2_000_000,
        3_180_000,
    ]
    assert list(shown["page"]) == [{"day": run.wallet.purchases.get().matures_at.date(), "micros": 80_000, "sales": 1}]
    assert sorted(piece.count for _, pieces in shown["chart"].columns for piece in pieces)[-3:] == [
        80_000,
        100_000,
        3_000_000,
    ]
    assert shown["teams"] == [(None, 3_100_000), (run.version.listing, 80_000)]

    pages = [creator.browser.get(f"/earnings{rest}").text for rest in ("", "/sales", "/payouts", ".csv")]
    assert [words for words in (buyer.email, run.goal, str(run.pk)) if words in "".join(pages)] == []
    assert [(row["kind"], row["amount"], row["state"]) for row in csv.DictReader(io.StringIO(pages[-1]))] == [
        ("fee", "0.700000", "refunded"),
        ("wage", "3.000000", "matured"),
        ("royalty", "0.100000", "matured"),
        ("fee", "0.080000", "maturing"),
        ("payout", "-2.000000", "done"),
    ]


def test_a_download_is_of_one_period_and_has_a_limit(buyer, monkeypatch):
    earned(buyer, 1_000)
    assert len(buyer.browser.get("/earnings.csv?year=2001&month=2").text.splitlines()) == 1
    assert "Choose a year" in buyer.browser.get("/earnings.csv?month=13", follow=True).text
    monkeypatch.setattr(spreadsheet, "MAX_ROWS", 0)
    assert "Choose one month" in buyer.browser.get("/earnings.csv", follow=True).text


def test_a_mistyped_amount_is_explained_and_kept(buyer):
    earned(buyer, 500_000)
    for amount, why in ("1,5", "not an amount in dollars"), ("0", "above $0"), ("0.51", "$0.50 available"):
        page = buyer.browser.post("/earnings", {"action": "keep", "amount": amount, "nonce": uuid.uuid4().hex}).text
        assert why in page
        assert f'value="{amount}"' in page
    assert "not connected to Stripe" in page
    assert has(buyer, "earnings") == 500_000
