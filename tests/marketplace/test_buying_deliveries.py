"""After a Stop or a failure, a buyer can still buy the withheld work."""

import pytest

from marketplace.earnings.models import Sale
from marketplace.ledger import services as ledger
from marketplace.refusals import Conflict, ShortWallet
from marketplace.runs import buying, paying, services
from marketplace.runs.models import Run
from tests.support import runs
from tests.support.deals import ended, has, order, priced
from tests.support.organisations import organisation

FILES = {"main.py": b"print(41)"}
GUARANTEE = {"cover_micros": 50_000, "stake_micros": 200_000}


def buy(user, run, price_micros=100_000):
    body = {"price_micros": price_micros}
    return user.api.post(f"/api/v1/runs/{run.pk}/buy", body, content_type="application/json")


@pytest.mark.parametrize(
    ("pricing", "how", "price", "in_all"),
    [
        ("per_success", "acceptance_failed", 100_000, 110_000),
        ("guaranteed", "stopped", 90_000, 100_000),
        ("guaranteed", "acceptance_failed", 100_000, 100_000),
    ],
)
def test_it_costs_what_was_stated_once_and_the_creator_has_their_share(person, buyer, pricing, how, price, in_all):
    creator = person()
    version = priced(creator, pricing, **(GUARANTEE if pricing == "guaranteed" else {}))
    run = ended(order(buyer, version), how, files=FILES)
    offer = buyer.api.get(f"/api/v1/runs/{run.pk}").json()["offer"]
    assert offer == {"file_count": 1, "size": 9, "price_micros": price, "why_not": ""}
    assert buy(buyer, run, price - 1).status_code == 409
    assert [list(buy(buyer, run, price).json()["files"]) for _ in range(2)] == [["main.py"]] * 2
    share = Sale.objects.get(kind="delivery").shares.get()
    assert (has(buyer), share.wallet, share.amount_micros) == (1_000_000 - in_all, creator.wallet, price * 4 // 5)
    assert runs.audit() == []


def test_nothing_is_sold_while_it_runs_or_without_files_or_money(person):
    buyer = person(300_000)
    version = priced(person(), "per_success")
    run = order(buyer, version, 150_000)
    assert "still going" in buy(buyer, run).json()["error"]["message"]
    assert "no files" in buy(buyer, ended(run, "stopped")).json()["error"]["message"]
    run = ended(order(buyer, version, 150_000), "stopped", files=FILES)
    runs.launch(buyer, 200_000)
    refused = buy(buyer, run)
    assert (refused.status_code, "$0.08 available" in refused.text) == (402, True)
    assert (Sale.objects.exists(), Run.objects.get(pk=run.pk).is_withheld) == (False, True)


def test_one_fee_pays_for_a_run_and_its_continuations(person, buyer):
    first = ended(order(buyer, priced(person(), "per_success")), "stopped", files=FILES)
    second = services.continue_run(run=first, cap_micros=300_000)
    assert "continuation of this run is still going" in buy(buyer, first).text
    ended(second, "stopped", files=FILES)
    buying.buy(run=first, price_micros=100_000)
    with pytest.raises(Conflict, match="price"):  # as it was read before the purchase
        services.continue_run(run=second, cap_micros=300_000)
    third = ended(services.continue_run(run=Run.objects.get(pk=second.pk), cap_micros=300_000))
    assert (third.fee_micros, Sale.objects.count(), Run.objects.filter(is_withheld=True).count()) == (0, 1, 0)
    anew = ended(services.continue_run(run=first, cap_micros=300_000), "stopped", files=FILES)  # a second job
    assert buying.offer(anew).price_micros == 100_000
    assert runs.audit() == []


def test_an_organisation_pays_within_its_members_limit(person, buyer):
    firm = organisation(person(), buyer, micros=1_000_000, limit_micros=200_000)
    version = priced(person(), "per_success")
    one, two = (ended(order(buyer, version, 150_000, organisation=firm), "stopped", files=FILES) for _ in range(2))
    buying.buy(run=one, price_micros=100_000)
    assert (paying.spent_this_month(buyer, firm), Sale.objects.get().wallet) == (120_000, ledger.wallet_of(firm.party))
    with pytest.raises(ShortWallet, match=r"\$0.08 is left of your monthly limit"):
        buying.buy(run=two, price_micros=100_000)
    Run.objects.filter(pk=one.pk).update(is_withheld=True)
    assert runs.audit() == [f"{one}: its delivery was bought, and is still withheld."]
