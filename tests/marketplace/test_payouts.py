import uuid

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from marketplace import gateway
from marketplace.books import audit as books
from marketplace.earnings import services as earnings
from marketplace.gateway import passes
from marketplace.ledger import services as ledger
from marketplace.payouts import following, queries, services, transfers
from marketplace.payouts.models import ConnectedAccount, Payout, Reversal
from marketplace.personal_data import deletion
from marketplace.refusals import Conflict, Forbidden, Refusal, ShortWallet
from tests.support.accounts import give_password, reauthenticate
from tests.support.deals import has
from tests.support.earning import earned, later, onboarded, paid_out

DOLLAR = 1_000_000
TRANSFER = "POST /v1/transfers"


def audit():
    return [*books.faults(), *books.faults_at_stripe()]


@pytest.fixture
def creator(person, stripe):
    """Has $5 to pay out, from `sale`."""
    creator = person()
    creator.sale, creator.account_id = earned(creator, 5 * DOLLAR), onboarded(creator, stripe)
    return creator


def sent(stripe, kind="transfer"):
    return [each["amount"] for each in stripe.all(kind)]


def hear_of_everything():
    for event in gateway.list_events():
        following.handle(event)


def test_onboarding_makes_one_account_and_believes_only_stripe(buyer, stripe):
    give_password(buyer)
    browser = buyer.browser
    assert browser.get("/earnings/connect").url.startswith("/accounts/reauthenticate/")
    reauthenticate(browser)
    assert "Set up payouts first" in browser.get("/earnings/connect", follow=True).text
    stripe.fail_next("lost_reply", "/v2/core/accounts")
    assert "Stripe did not answer" in browser.post("/earnings/connect", follow=True).text
    first, refreshed = browser.post("/earnings/connect").url, browser.get("/earnings/connect").url
    assert first.startswith(stripe.address)
    assert first != refreshed
    assert "Finish setting up payouts" in browser.get("/earnings/connected", follow=True).text
    account_id = stripe.onboard()
    assert "Payouts are set up" in browser.get("/earnings/connected", follow=True).text
    assert browser.post("/earnings/stripe").url.endswith(account_id)
    assert len(stripe.all("v2.core.account")) == 1


def test_onboarding_comes_back_to_the_public_address(buyer, stripe, settings, monkeypatch):
    settings.PUBLIC_URL = "https://store.example"
    give_password(buyer)
    reauthenticate(buyer.browser)
    monkeypatch.setattr(gateway, "onboarding_link", lambda **link: f"{link['refresh_url']},{link['return_url']}")
    refresh, back = buyer.browser.post("/earnings/connect").url.split(",")
    assert (refresh, back) == ("https://store.example/earnings/connect", "https://store.example/earnings/connected")


def test_a_replayed_failure_blocks_onboarding_only_for_an_hour(buyer, stripe):
    give_password(buyer)
    reauthenticate(buyer.browser)
    stripe.fail_next("error_before", "/v2/core/accounts")
    assert [buyer.browser.post("/earnings/connect").url for _ in range(2)] == ["/earnings"] * 2
    ConnectedAccount.objects.update(key_made_at=later(hours=-2))
    assert buyer.browser.post("/earnings/connect").url.startswith(stripe.address)


def test_a_form_sent_twice_is_one_payout_marked_as_a_test(creator, stripe):
    form = {"action": "pay_out", "amount": "2.50", "nonce": uuid.uuid4().hex}
    for _ in range(2):
        assert "Your test payout of $2.50 is sent." in creator.browser.post("/earnings", form, follow=True).text
    assert (sent(stripe), has(creator, "earnings"), audit()) == ([250], 2_500_000, [])
    assert ">Test<" in creator.browser.get("/earnings/payouts").text


def test_a_payout_that_cannot_be_made_says_why_and_moves_nothing(creator, stripe):
    for micros, why in (990_000, r"between \$1\.00"), (1_000_001, "whole cents"), (5_010_000, r"\$5\.00 available"):
        with pytest.raises(Refusal, match=why):
            paid_out(creator, micros)
    ledger.post("demo_return", wallet=creator.wallet, amount_micros=2 * DOLLAR, reference="taken back")
    with pytest.raises(Conflict, match=r"wallet owes \$1\.00"):
        paid_out(creator, DOLLAR)
    stripe.onboard(can_be_paid=False)
    with pytest.raises(Conflict, match="cannot pay you yet"):
        paid_out(creator, DOLLAR)
    creator.suspended_at = timezone.now()
    with pytest.raises(Forbidden):
        paid_out(creator, DOLLAR)
    assert (sent(stripe), has(creator, "earnings")) == ([], 5 * DOLLAR)


@pytest.mark.parametrize("fault", ["lost_request", "lost_reply", "error_before", "error_after", "rate_limit"])
@pytest.mark.parametrize("on", ["transfer", "transfer_reversal"])
def test_it_happens_once_whatever_becomes_of_the_reply_and_the_key(creator, stripe, fault, on):
    if on == "transfer":
        stripe.fail_next(fault, TRANSFER)
    paid_out(creator, 5 * DOLLAR)
    if on == "transfer_reversal":
        earnings.refund(creator.sale)
        stripe.fail_next(fault, TRANSFER)
    following.sweep(now=timezone.now())
    assert (stripe.injected, audit()) == ([fault], [])
    stripe.expire_keys()
    stripe.fail_next("lost_reply", "GET /v1/transfers")  # and if it cannot look, it does not ask
    for days in 1, 2, 3:
        following.sweep(now=later(days=days))
    assert (sent(stripe, on), has(creator, "earnings"), has(creator, "paying_out"), audit()) == ([500], 0, 0, [])


def test_a_replayed_error_gets_no_new_key(creator, stripe):
    stripe.fail_next("error_before", TRANSFER)
    payout = paid_out(creator, DOLLAR)
    following.sweep(now=later(hours=1))
    keys = [each.key for each in stripe.requests if f"{each.method} {each.path}" == TRANSFER]
    assert (keys, has(creator, "paying_out")) == ([payout.reference] * 2, DOLLAR)


def test_the_sweeper_sends_what_a_dead_worker_began(creator, stripe):
    services.begin(user=creator, amount_micros=DOLLAR, nonce=uuid.uuid4(), now=timezone.now())
    following.sweep(now=timezone.now())
    assert (sent(stripe), Payout.objects.get().state) == ([100], "done")


def test_the_sweeper_takes_one_thread_for_a_limited_time_and_gets_past_a_bad_row(creator, stripe, monkeypatch):
    for dollars in 1, 2:
        services.begin(user=creator, amount_micros=dollars * DOLLAR, nonce=uuid.uuid4(), now=timezone.now())
    passes.run([lambda: following.sweep(now=timezone.now())])
    assert sent(stripe) == []
    with monkeypatch.context() as patch:
        patch.setattr(passes, "TIME_LIMIT_S", 0)
        patch.setattr(transfers, "book", lambda *_: 1 / 0)
        following.sweep(now=timezone.now())
        assert sent(stripe) == [100]
        patch.setattr(passes, "TIME_LIMIT_S", 3_600)
        following.sweep(now=later(hours=1))
        assert sent(stripe) == [100, 200]


def test_a_low_balance_gives_the_money_back_and_the_next_payout_has_a_new_key(creator, stripe):
    stripe.set_balance(0)
    form = {"action": "pay_out", "amount": "5", "nonce": uuid.uuid4().hex}
    page = creator.browser.post("/earnings", form, follow=True).text
    assert "back in your earnings. The store&#x27;s own balance at Stripe is too low" in page
    assert (has(creator, "earnings"), audit()) == (5 * DOLLAR, [])
    stripe.set_balance(5 * DOLLAR)
    assert (paid_out(creator, 5 * DOLLAR).state, sent(stripe), audit()) == ("done", [500], [])


def test_a_transfer_that_turns_up_after_a_refusal_is_booked(creator, stripe):
    stripe.set_balance(0)
    refused = paid_out(creator, 5 * DOLLAR)
    stripe.set_balance(5 * DOLLAR)
    gateway.create_transfer(
        key="late", reference=refused.reference, account_id=creator.account_id, amount_micros=5 * DOLLAR
    )
    assert "is refused, and the number of its transfers at Stripe is 1" in audit()[0]
    following.reconcile(now=timezone.now())
    assert (has(creator, "earnings"), audit()) == (0, [])


def test_refunds_are_taken_from_the_latest_payouts_in_whole_cents(creator, stripe):
    small, large = earned(creator, 254_000), earned(creator, 1_746_000)
    paid_out(creator, 6 * DOLLAR), paid_out(creator, DOLLAR)
    for sale, change in (small, 6_000), (large, 0):
        earnings.refund(sale)
        for _ in range(3):
            following.sweep(now=timezone.now())
        hear_of_everything()
        assert has(creator, "earnings") == change
    assert sent(stripe, "transfer_reversal") == [26, 74, 100]
    assert (queries.paid_out_micros(creator.wallet), audit()) == (5 * DOLLAR, [])


def test_a_refused_reversal_leaves_a_debt_that_later_earnings_or_the_wallet_pay(creator, stripe):
    paid_out(creator, 5 * DOLLAR)
    stripe.set_balance(0, creator.account_id)
    earnings.refund(creator.sale)
    for days, refusals in (0, 1), (6, 1), (8, 2):
        following.sweep(now=later(days=days))
        assert Reversal.objects.filter(state="refused").count() == refusals
    assert "You owe $5.00" in creator.browser.get("/earnings").text
    earned(creator, 4 * DOLLAR)
    with pytest.raises(Refusal, match=r"You owe \$1\.00"):
        services.repay(user=creator, amount_micros=2 * DOLLAR, nonce=uuid.uuid4())
    services.repay(user=creator, amount_micros=DOLLAR, nonce=uuid.uuid4())
    assert (has(creator, "earnings"), audit()) == (0, [])


def test_reversals_made_in_the_dashboard_are_booked_once_with_or_without_their_events(creator, stripe):
    transfer_id = paid_out(creator, 5 * DOLLAR).stripe_id
    stripe.reverse(transfer_id, DOLLAR)
    hear_of_everything(), hear_of_everything()
    assert has(creator, "earnings") == DOLLAR
    stripe.reverse(transfer_id, DOLLAR)
    assert "shows 1000000 micros reversed, and Stripe 2000000" in audit()[0]
    following.reconcile(now=timezone.now())
    assert (has(creator, "earnings"), audit()) == (2 * DOLLAR, [])


def test_earnings_move_to_the_wallet_once(buyer):
    earned(buyer, 1_234)
    nonce = uuid.uuid4()
    for _ in range(2):
        services.keep(user=buyer, amount_micros=1_234, nonce=nonce)
    with pytest.raises(ShortWallet):
        services.keep(user=buyer, amount_micros=1, nonce=nonce)
    assert (has(buyer), has(buyer, "earnings")) == (1_001_234, 0)


def test_production_neither_pays_nor_finishes_paying_what_demo_credit_earned(creator, stripe, settings):
    services.begin(user=creator, amount_micros=DOLLAR, nonce=uuid.uuid4(), now=timezone.now())
    settings.LOCAL_MODE = False
    onboarded(creator, stripe)
    following.sweep(now=later(days=1))
    for take in services.keep, lambda user, amount_micros, nonce: paid_out(user, amount_micros):
        with pytest.raises(ShortWallet):
            take(user=creator, amount_micros=DOLLAR, nonce=uuid.uuid4())
    assert sent(stripe) == []


def test_local_mode_cannot_reach_real_earnings_or_a_live_key(person, stripe, settings, monkeypatch):
    creator, settings.LOCAL_MODE = person(), False
    earned(creator, 5 * DOLLAR)
    settings.LOCAL_MODE = True
    onboarded(creator, stripe)
    with pytest.raises(ShortWallet):
        paid_out(creator, DOLLAR)
    earned(creator, DOLLAR)
    monkeypatch.setenv("STRIPE_SECRET_KEY", "sk_live_unreal")
    with pytest.raises(Conflict, match="not connected to Stripe"):
        paid_out(creator, DOLLAR)
    assert sent(stripe) == []


def test_only_real_money_keeps_an_account_from_being_deleted(creator, stripe, settings):
    assert deletion.obstacles(creator) == []
    settings.LOCAL_MODE = False
    onboarded(creator, stripe)
    earned(creator, 3 * DOLLAR), earned(creator, 4 * DOLLAR, matured=False)
    services.begin(user=creator, amount_micros=DOLLAR, nonce=uuid.uuid4(), now=timezone.now())
    with pytest.raises(
        Conflict, match=r"\$2\.00 of earnings\. Pay.*\$4\.00 still maturing\. Wait.*\$1\.00 is under way"
    ):
        deletion.delete(user=creator)


def test_audit_notices_a_second_transfer_a_stray_one_and_a_row_that_the_ledger_denies(creator, stripe):
    for reference in paid_out(creator, DOLLAR).reference, "a gift":
        gateway.create_transfer(
            key=f"2 {reference}", reference=reference, account_id=creator.account_id, amount_micros=DOLLAR
        )
    twice, stray = audit()
    assert twice.endswith("at Stripe is 2.")
    assert stray.startswith("No payout explains")
    Payout.objects.update(state="pending", stripe_id="", created_at=later(days=-4))
    assert [fault.split()[0] for fault in audit()[:2]] == ["Nothing", "Stripe"]


@pytest.mark.parametrize("change", [{"amount_micros": 1_000_001}, {"stripe_id": ""}, {"state": "refused"}])
def test_the_database_refuses_an_unsound_payout(creator, change):
    paid_out(creator, DOLLAR)
    with pytest.raises(IntegrityError), transaction.atomic():
        Payout.objects.update(**change)


def test_of_two_workers_that_read_one_payout_only_one_asks_stripe(creator, stripe):
    services.begin(user=creator, amount_micros=DOLLAR, nonce=uuid.uuid4(), now=timezone.now())
    first, second = Payout.objects.get(), Payout.objects.get()
    assert first.claim(now=timezone.now())
    transfers.send(second, now=timezone.now())
    following.sweep(now=later(minutes=1))
    assert sent(stripe) == []
    following.sweep(now=later(minutes=3))  # the first has died
    assert sent(stripe) == [100]


def test_audit_is_not_fooled_by_a_payout_that_is_sent_while_it_reads(creator, stripe, monkeypatch):
    listing, meanwhile = gateway.list_transfers, [lambda: paid_out(creator, DOLLAR)]

    def list_then_pay(**filters):
        found = listing(**filters)
        while meanwhile:
            meanwhile.pop()()
        return found

    monkeypatch.setattr(gateway, "list_transfers", list_then_pay)
    assert (audit(), meanwhile) == ([], [])
    stripe.requests.clear()
    assert (list(books.faults()), stripe.requests) == ([], [])  # these run inside a transaction
