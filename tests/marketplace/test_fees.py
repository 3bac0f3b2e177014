from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from marketplace.earnings import services as earnings
from marketplace.earnings.models import Sale
from marketplace.earnings.splits import Split
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import NEVER_OVERDRAWS, ROUTES, TransferKind
from marketplace.ledger.models import Transfer
from marketplace.refusals import Conflict, Refusal, ShortWallet
from marketplace.runs import services
from tests.support.deals import ended, has, order, priced
from tests.support.earning import earned
from tests.support.runs import audit


def later(days):
    return timezone.now() + timedelta(days=days)


# The fee is 100,000 and the work costs 10,000.
@pytest.mark.parametrize(
    ("pricing", "outcomes"),
    [
        ("per_run", {"verified": 110, "acceptance_failed": 110, "stopped": 110, "provider_down": 10}),
        ("per_success", {"verified": 110, "unchecked": 10, "acceptance_failed": 10, "platform_fault": 10}),
        ("guaranteed", {"verified": 100, "acceptance_failed": 0, "cap_reached": 0, "stopped": 10, "provider_down": 0}),
    ],
)
def test_what_each_outcome_costs(person, pricing, outcomes):
    creator, stake = person(), {"cover_micros": 50_000, "stake_micros": 200_000} if pricing == "guaranteed" else {}
    version = priced(creator, pricing, **stake)
    for how, thousands in outcomes.items():
        buyer = person()
        run = ended(order(buyer, version), how)
        assert (how, run.paid_micros, has(buyer)) == (how, thousands * 1_000, 1_000_000 - thousands * 1_000)
        assert run.is_withheld == (pricing != "per_run" and how != "verified")
    assert (has(creator, "stake"), has(creator, "pledged")) == (180_000 if stake else 0, 0)
    assert audit() == []


def test_a_run_that_did_no_work_owes_no_fee(buyer, person):
    services.stop(run=order(buyer, priced(person(), "per_run")))
    assert has(buyer) == 1_000_000


def test_a_team_is_bought_once_even_by_runs_that_began_together(buyer, person):
    version = priced(person(), "one_time")
    first, second = order(buyer, version), order(buyer, version)
    assert [ended(run).paid_micros for run in (first, second)] == [110_000, 10_000]
    assert order(buyer, version).fee_micros == 0
    assert audit() == []


def test_a_continuation_owes_only_what_is_left_of_the_deal(person):
    for pricing, stake, total in [
        ("per_run", 0, 120_000),
        ("per_success", 0, 120_000),
        ("guaranteed", 50_000, 100_000),
    ]:
        buyer, version = person(), priced(person(), pricing, cover_micros=stake, stake_micros=stake)
        stopped = ended(order(buyer, version), "stopped")
        ended(services.continue_run(run=stopped, cap_micros=300_000))
        assert (pricing, has(buyer)) == (pricing, 1_000_000 - total)
    assert audit() == []


def test_the_fee_is_set_aside_inside_the_cap(buyer, person):
    version = priced(person(), "per_run")
    assert order(buyer, version, 150_000).work_cap_micros == 50_000
    with pytest.raises(Refusal, match=r"The fee is \$0\.10"):
        order(buyer, version, 100_000)


def test_a_creator_loses_no_more_than_their_stake(person):
    version = priced(person(), "guaranteed", cover_micros=50_000, stake_micros=70_000)
    order(person(), version)
    with pytest.raises(Conflict, match="cannot guarantee"):
        order(buyer := person(), version)
    assert has(buyer) == 1_000_000


@pytest.mark.parametrize("days", [6, 8])
def test_a_refund_unwinds_a_sale_whether_or_not_it_has_matured(buyer, person, days):
    ended(order(buyer, priced(creator := person(), "per_run")))
    for _ in range(2):
        earnings.mature(now=later(days))
    assert has(creator, "earnings") == (80_000 if days == 8 else 0)
    for _ in range(2):
        earnings.refund(Sale.objects.all())
    earnings.mature(now=later(9))
    assert (has(buyer), has(buyer, "commission"), has(creator, "earnings")) == (990_000, 0, 0)
    assert audit() == []


def test_a_sale_that_cannot_mature_holds_up_no_other(person):
    unlucky, creator = person(), person()
    earned(unlucky, 1_000, matured=False).get().shares.update(amount_micros=1_001)
    earned(creator, 2_000, matured=False)
    earnings.mature(now=later(8))
    assert (has(unlucky, "earnings"), has(creator, "earnings")) == (0, 2_000)


def test_fees_from_a_wallet_in_debt_wait_but_not_for_ever(buyer, person):
    ended(order(buyer, priced(creator := person(), "per_run")))
    ledger.post(TransferKind.DEMO_RETURN, wallet=buyer.wallet, amount_micros=1_000_000, reference="taken back")
    for days, micros in (8, 0), (68, 80_000):
        earnings.mature(now=later(days))
        assert has(creator, "earnings") == micros


@given(st.integers(1, 10**12), st.integers(0, 10_000), st.lists(st.integers(0, 1_000), max_size=5))
def test_a_split_loses_no_micro_and_rounds_for_the_earner(amount, share_bps, royalties):
    parts = Split(earner=0, share_bps=share_bps, royalties=tuple(enumerate(royalties, 1))).divide(amount)
    assert all(micros > 0 for _, _, micros in parts)
    assert 0 <= sum(micros for _, _, micros in parts) * 10_000 - amount * share_bps < 10_000


@pytest.mark.parametrize("kind", NEVER_OVERDRAWS)
def test_neither_code_nor_the_database_lets_an_owner_overdraw(buyer, kind):
    with pytest.raises(ShortWallet):
        ledger.post(kind, wallet=buyer.wallet, amount_micros=1_000_001, reference="much")
    source, destination = (
        buyer.wallet.accounts.get_or_create(kind=each)[0] for each in (ROUTES[kind].source, ROUTES[kind].destination)
    )
    with pytest.raises(IntegrityError, match="overdraw"), transaction.atomic():
        Transfer.objects.create(key="much", kind=kind, source=source, destination=destination, amount_micros=1_000_001)


def test_audit_notices_a_share_that_the_ledger_did_not_pay(buyer, person):
    ended(order(buyer, priced(person(), "per_run")))
    Sale.objects.update(matured_at=timezone.now())
    assert [fault.split()[:3] for fault in audit()] == [["The", "ledger", "lacks"]] * 2
