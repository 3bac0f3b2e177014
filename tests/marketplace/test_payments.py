"""Top-ups, webhooks, refunds and disputes, through the real SDK against the fake Stripe."""

import time
import uuid
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from marketplace import gateway
from marketplace.books import audit as books
from marketplace.ledger import queries as balances
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.payments import booking, debts, events, looking, modes, queries, reconciler, refunds
from marketplace.payments.models import Event, Refund, TopUp
from marketplace.payouts import following
from marketplace.personal_data import deletion
from marketplace.refusals import Conflict, NoPayments, ShortWallet
from tests.support.earning import earned
from tests.support.operators import logged, made_operator
from tests.support.organisations import organisation
from tests.support.payments import USD, faults, reconcile, started, topped_up
from tests.support.runs import launch
from tests.support.stripe import Fault

pytestmark = pytest.mark.usefixtures("stripe")


@pytest.fixture
def payer(person):
    return person(0)


def available(person):
    return balances.balance(ledger.wallet_of(person.party)).available_micros


def spend(person, micros):
    paid = {"wallet": ledger.wallet_of(person.party), "reference": uuid.uuid4().hex}
    ledger.hold(amount_micros=micros, **paid)
    ledger.settle(charged_micros=micros, **paid)


def state(row):
    row.refresh_from_db()
    return row.state


def refund(person, top_up, micros):
    return refunds.request(by=person, top_up=top_up, amount_micros=micros)


@pytest.mark.parametrize("first", range(3))
def test_a_top_up_is_credited_once_whoever_hears_of_it_first(first, stripe, payer):
    clicks = [payer.browser.post("/wallet/top-ups", {"amount": "12.50", "nonce": "n"}).url for _ in range(2)]
    [checkout], top_up = stripe.all("checkout.session"), TopUp.objects.get()
    assert (clicks, checkout["amount_total"]) == ([checkout["url"]] * 2, 1250)
    payer.browser.get(checkout["success_url"])
    assert available(payer) == 0
    stripe.pay()
    sent = stripe.take_events()
    ways = [lambda: stripe.deliver(sent * 2), lambda: payer.browser.get(checkout["success_url"]), reconcile]
    for hear in ways[first:] + ways[:first]:
        hear()
        assert available(payer) == 12_500_000
    assert "$12.50 was added" in payer.browser.get(top_up.page_url).text
    assert (set(Event.objects.values_list("attempts", flat=True)), faults()) == ({1}, [])


def test_bad_amounts_and_too_many_checkouts_are_refused(stripe, payer, monkeypatch):
    causes = {"4.99": "from $5.00 to $1,000.00", "1000.01": "from $5.00", "5.001": "whole cents", "\0": "not an amount"}
    for typed, cause in causes.items():
        page = payer.browser.post("/wallet/top-ups", {"amount": typed})
        assert (page.status_code, cause in page.text) == (400, True)
    assert stripe.requests == []
    monkeypatch.setattr("marketplace.payments.top_ups.MOST_A_DAY", 1)
    started(payer)
    with pytest.raises(Conflict, match="in a day"):
        started(payer)


def test_a_lost_checkout_is_found_by_trying_again_or_else_lapses(stripe, payer):
    stripe.fail_next(Fault.LOST_REPLY, times=2)
    for nonce in "ab":
        page = payer.browser.post("/wallet/top-ups", {"amount": "5", "nonce": nonce})
        assert (page.status_code, "nothing was charged" in page.text) == (503, True)
    again = payer.browser.post("/wallet/top-ups", {"amount": "5", "nonce": "a"})
    assert [each["url"] == again.url for each in stripe.all("checkout.session")] == [True, False]
    reconcile(minutes=11)
    assert sorted(TopUp.objects.values_list("state", flat=True)) == ["expired", "open"]


def test_cancelling_closes_the_checkout_unless_it_was_paid_meanwhile(stripe, payer):
    unpaid, paid = started(payer), started(payer)
    stripe.pay(paid.checkout_id)
    answers = [payer.browser.post(f"{each.page_url}/cancel").status_code for each in (unpaid, paid)]
    assert (answers, state(unpaid), state(paid), available(payer)) == ([302, 409], "expired", "paid", 20 * USD)


@pytest.mark.parametrize(("succeeds", "ending", "micros"), [(True, "paid", 20 * USD), (False, "failed", 0)])
def test_a_delayed_method_is_pending_until_the_bank_answers(succeeds, ending, micros, stripe, payer):
    top_up, payment = started(payer), stripe.pay(delayed=True)
    stripe.deliver()
    assert (available(payer), "Pending" in payer.browser.get("/wallet").text) == (0, True)
    stripe.settle(payment, succeeds=succeeds)
    stripe.deliver()
    assert (state(top_up), available(payer), top_up.due_at, faults()) == (ending, micros, None, [])


def test_another_amount_or_currency_is_not_credited(stripe, payer):
    top_up, payment = started(payer), stripe.pay()
    in_euros = replace(gateway.fetch_checkout(top_up.checkout_id), currency="eur")
    booking.book(top_up, booking.Seen(in_euros), look=0)
    assert state(top_up) == "mismatched"
    TopUp.objects.update(amount_micros=30 * USD)
    stripe.deliver()
    assert (state(top_up), faults()) == ("mismatched", [f"{top_up} comes to $0.00 here, and $20.00 at Stripe."])
    stripe.refund(payment)
    stripe.deliver()
    assert (state(top_up), available(payer), faults()) == ("failed", 0, [])


def test_an_owner_tops_up_an_organisation_through_the_api_and_a_member_cannot(stripe, payer, buyer):
    firm = organisation(payer, buyer)
    body = {"amount_micros": 5 * USD, "organisation": firm.pk}
    refused, made = (each.api.post("/api/v1/top-ups", body, "application/json") for each in (buyer, payer))
    assert (refused.status_code, made.json()["state"]) == (404, "open")
    stripe.pay()
    stripe.deliver()
    here = f"/api/v1/top-ups/{made.json()['id']}"
    for _ in range(2):
        payer.api.post(f"{here}/refunds", {"amount_micros": USD}, "application/json", headers={"Idempotency-Key": "k"})
    [listed] = payer.api.get(f"/api/v1/top-ups?organisation={firm.pk}").json()["results"]
    assert (listed["refunded_micros"], payer.api.get(here).json()["refundable_micros"]) == (USD, 4 * USD)
    assert (available(firm), available(payer)) == (4 * USD, 0)


def test_a_forged_stale_or_malformed_webhook_changes_nothing(stripe, payer, django_assert_num_queries):
    started(payer)
    stripe.pay()
    event = stripe.take_events()[-1]
    body, signature = stripe.signed(event)
    bad = [
        stripe.signed(event, secret="whsec_another"),
        stripe.signed(event, at=int(time.time()) - 301),
        (body.replace(b"evt_", b"evt_0"), signature),
        *((body, header) for header in ("", "t=soon,v1=", "t=1,v1=\xe9")),
        *map(stripe.signed, [b"", b"{", b"[]", b"{}", b"\xff\xfe", b"[" * 100_000, body + b" " * events.MAX_BYTES]),
        *(stripe.signed(event | odd) for odd in [{"id": "a\0"}, {"id": 7}, {"data": None}, {"livemode": True}]),
    ]
    door = Client(enforce_csrf_checks=True)

    def post(body, signature):
        return door.post("/webhooks/stripe", body, "application/json", headers={"Stripe-Signature": signature})

    with django_assert_num_queries(0):
        assert [post(*each).status_code for each in bad] == [400] * len(bad)
    assert (post(body, signature).status_code, available(payer)) == (200, 20 * USD)


def test_an_event_is_not_believed_and_a_strangers_payment_is_ignored(stripe, payer):
    top_up = started(payer)
    urls = {"success_url": "http://testserver/", "cancel_url": "http://testserver/"}
    gateway.create_checkout(key="k", reference="top-up:no", amount_micros=USD, title="Another shop", **urls)
    stripe.refund(stripe.pay())
    sent = stripe.deliver()
    claim = next(each for each in sent if each["type"] == "checkout.session.completed") | {"id": "evt_claim"}
    claim["data"]["object"]["id"] = top_up.checkout_id
    stripe.deliver([claim])
    assert (state(top_up), Event.objects.filter(handled_at=None).count(), faults()) == ("open", 0, [])


def test_a_refund_may_be_heard_of_before_its_credit(stripe, payer):
    started(payer)
    stripe.refund(stripe.pay(), 3 * USD)
    for event in reversed(stripe.take_events()):
        stripe.deliver([event])
        assert available(payer) == 17 * USD
    assert faults() == []


def test_failed_handling_is_retried_up_to_a_limit_and_then_by_the_operator(stripe, payer, buyer, monkeypatch):
    monkeypatch.setattr(events, "MAX_ATTEMPTS", 3)
    started(payer)
    stripe.pay()
    TopUp.objects.update(due_at=None)  # so that only the event can lead to it
    stripe.fail_next(Fault.LOST_REPLY, "checkout", times=3)
    stripe.deliver()
    event = events.failing().get()
    for days in (0, 1, 2, 3):
        reconcile(days=days)
    event.refresh_from_db()
    assert (event.attempts, event.due_at, available(payer)) == (3, None, 0)
    console = made_operator(buyer).browser
    assert "Given up" in console.get("/operator/payments?show=events").text
    console.post(f"/operator/payments/events/{event.pk}", {"action": "again"})
    assert logged() == [("recheck", f"event {event.pk}", "", {}, {})]
    assert (available(payer), events.failing().count()) == (20 * USD, 0)


def test_the_reconciler_finds_lost_refunds_and_disputes_a_batch_at_a_time(stripe, payer, monkeypatch):
    first, second = topped_up(stripe, payer), topped_up(stripe, payer)
    stripe.dispute(first.payment_id)
    stripe.refund(second.payment_id, USD)
    assert len(faults()) == 2
    with monkeypatch.context() as patch:
        patch.setattr(reconciler, "BATCH", 1)
        reconcile()
        assert len(faults()) == 1
    reconcile()
    assert (available(payer), faults()) == (19 * USD, [])


def test_an_event_about_a_transfer_goes_to_payouts(stripe, payer, monkeypatch):
    monkeypatch.setattr(following, "handle", (heard := []).append)
    started(payer)
    stripe.pay()
    about_a_transfer = {"type": "transfer.reversed", "data": {"object": {"object": "transfer", "id": "tr_1"}}}
    stripe.deliver([stripe.take_events()[-1] | about_a_transfer] * 2)
    assert [(each.object_kind, each.object_id) for each in heard] == [("transfer", "tr_1")]


def test_a_slow_look_cannot_undo_a_later_one(stripe, payer):
    top_up = topped_up(stripe, payer)
    dispute = stripe.dispute(top_up.payment_id)
    old = booking.Seen(gateway.fetch_checkout(top_up.checkout_id), disputes=gateway.list_disputes())
    stripe.close_dispute(dispute, won=True)
    looking.look(top_up)
    booking.book(top_up, old, look=top_up.looks - 1)
    assert (available(payer), faults()) == (20 * USD, [])


def test_only_what_is_unspent_of_a_top_up_can_be_refunded(stripe, buyer):
    first, second = topped_up(stripe, buyer), topped_up(stripe, buyer, 5 * USD)
    ledger.grant_demo_credit(wallet=buyer.wallet, amount_micros=50 * USD, reference="more")
    spend(buyer, 3 * USD + 1)  # the dollar that came first, and then some of the first top-up
    assert [refunds.refundable_micros(each) for each in (first, second)] == [17_990_000, 5 * USD]
    page = buyer.browser.post(f"{first.page_url}/refunds", {"amount": "18"})
    assert (page.status_code, "At most $17.99" in page.text) == (409, True)
    for amount in ("10", "10", "7.99"):
        buyer.browser.post(f"{first.page_url}/refunds", {"amount": amount, "nonce": "n"})
    stripe.deliver()
    assert [each["amount"] for each in stripe.all("refund")] == [1000, 799]
    spend(buyer, 6 * USD)
    assert [refunds.refundable_micros(TopUp.objects.get(pk=each.pk)) for each in (first, second)] == [0, 0]
    assert (available(buyer), faults()) == (49_009_999, [])


def test_a_pending_refund_has_left_the_wallet_and_a_failed_one_comes_back(stripe, payer):
    top_up = topped_up(stripe, payer)
    done = refund(payer, top_up, USD)
    stripe.hold_refunds()
    pending = refund(payer, top_up, 2 * USD)
    assert (done.state, pending.state, available(payer), faults()) == ("succeeded", "pending", 17 * USD, [])
    for each in (done, pending):
        stripe.fail_refund(each.stripe_id)
    stripe.deliver(stripe.take_events() * 2)
    assert (state(done), state(pending), available(payer), faults()) == ("failed", "failed", 20 * USD, [])


@pytest.mark.parametrize("fault", Fault)
def test_a_refund_happens_once_whatever_befalls_its_request(fault, stripe, payer):
    top_up = topped_up(stripe, payer)
    stripe.fail_next(fault, "POST /v1/refunds")
    made = refund(payer, top_up, 5 * USD)
    assert (made.state, available(payer), faults()) == ("requested", 15 * USD, [])
    stripe.expire_keys()
    reconcile(days=1)
    assert (state(made), len(stripe.all("refund")), available(payer), faults()) == ("succeeded", 1, 15 * USD, [])


def test_a_refund_that_stripe_refuses_or_never_takes_returns_to_the_wallet(stripe, payer):
    top_up = topped_up(stripe, payer)
    stripe.fail_next(Fault.LOST_REQUEST, "POST /v1/refunds")
    lost = refund(payer, top_up, USD)
    reconcile(days=4)
    stripe.refund(top_up.payment_id, 15 * USD)  # which the store has not heard of
    refused = refund(payer, top_up, 10 * USD)
    stripe.deliver()
    assert (state(lost), refused.state, available(payer), faults()) == ("failed", "failed", 5 * USD, [])


def test_a_dispute_leaves_a_debt_that_blocks_launches_until_it_is_topped_up(stripe, payer):
    top_up = topped_up(stripe, payer)
    spend(payer, 15 * USD)
    dispute = stripe.dispute(top_up.payment_id, 8 * USD, inquiry=True)
    stripe.deliver()
    assert (available(payer), refunds.refundable_micros(top_up)) == (5 * USD, 0)
    stripe.escalate(dispute)
    stripe.close_dispute(dispute, won=False)
    stripe.deliver()
    with pytest.raises(ShortWallet, match=r"owes \$3.00"):
        launch(payer)
    assert "This wallet owes $3.00" in payer.browser.get("/wallet").text
    assert refunds.refundable_micros(topped_up(stripe, payer, 5 * USD)) == 2 * USD
    assert (launch(payer).status, faults()) == ("queued", [])


def test_money_follows_what_a_dispute_withdrew_whatever_its_status(stripe, payer):
    top_up = topped_up(stripe, payer)
    stripe.dispute(top_up.payment_id)
    checkout, [found] = gateway.fetch_checkout(top_up.checkout_id), gateway.list_disputes()
    for micros in (21 * USD, 0, 4 * USD):
        odd = replace(found, status="a_new_status", withdrawn_micros=micros)
        booking.book(top_up, booking.Seen(checkout, disputes=[odd]), look=top_up.looks)
        assert available(payer) == 20 * USD - micros
    assert (state(top_up), bool(top_up.due_at), list(books.faults())) == ("paid", True, [])


def test_a_dispute_that_is_won_first_repays_what_was_written_off(stripe, payer, buyer):
    top_up = topped_up(stripe, payer)
    spend(payer, 15 * USD)
    dispute = stripe.dispute(top_up.payment_id)
    stripe.deliver()
    console, page = made_operator(buyer).browser, f"/operator/payments/wallets/{payer.wallet.pk}"
    assert page in console.get("/operator/payments?show=debts").text
    assert str(top_up.pk) in console.get("/operator/payments?show=attention").text
    form = {"action": 15 * USD, "reason": "Not worth chasing."}
    assert made_operator(payer).browser.post(page, form).status_code == 403
    assert "The debt is now $15.00" in console.post(page, form | {"action": USD}).text
    assert [console.post(page, form).status_code for _ in range(2)] == [302, 409]
    assert (available(payer), [line[0] for line in logged()]) == (0, ["write_off"])
    stripe.close_dispute(dispute, won=True)
    console.post(f"/operator/payments/top-ups/{top_up.pk}", {"action": "look"})
    assert (available(payer), faults()) == (5 * USD, [])


def test_each_of_two_won_disputes_repays_its_own_write_off(stripe, payer):
    both, disputes = [topped_up(stripe, payer) for _ in range(2)], []
    spend(payer, 40 * USD)
    for top_up in both:
        disputes.append(stripe.dispute(top_up.payment_id))
        looking.look(top_up)
        debts.write_off(wallet=payer.wallet, amount_micros=20 * USD)
    for top_up, dispute in zip(both, disputes, strict=True):
        stripe.close_dispute(dispute, won=True)
        looking.look(top_up)
        assert available(payer) == 0


def test_a_debt_is_not_written_off_while_its_owner_has_earnings(payer):
    earned(payer, 3 * USD)
    ledger.post(TransferKind.DEMO_RETURN, wallet=payer.wallet, amount_micros=5 * USD, reference="taken back")
    with pytest.raises(Conflict, match=r"has \$3\.00 of earnings"):
        debts.write_off(wallet=payer.wallet, amount_micros=5 * USD)
    assert available(payer) == -5 * USD


def test_the_audit_finds_planted_faults_and_says_when_stripe_cannot_be_read(stripe, payer):
    top_up = topped_up(stripe, payer)
    stripe.fail_next(Fault.LOST_REPLY, "GET")
    assert ["not compared with Stripe" in each for each in faults()] == [True]
    Refund.objects.create(top_up=top_up, amount_micros=USD, state="succeeded")
    ledger.post(TransferKind.WRITE_OFF, wallet=payer.wallet, amount_micros=1, reference="write-off:0")
    causes = ["The ledger lacks", "Nothing explains write-off:0", "$19.00 here, and $20.00 at Stripe"]
    assert [cause in fault for cause, fault in zip(causes, faults(), strict=True)] == [True] * 3
    forgotten = started(payer)
    stripe.pay()
    forgotten.delete()
    assert "knows nothing" in " ".join(faults())


@pytest.mark.parametrize(
    ("paid_in", "key", "cause"), [("test", "live", "came in through a test"), ("live", "test", "real")]
)
def test_production_never_mixes_test_and_real_money(paid_in, key, cause, payer, settings, monkeypatch):
    settings.LOCAL_MODE = False
    monkeypatch.setattr(gateway, "mode", lambda: gateway.Mode(key))
    monkeypatch.setattr("marketplace.books.management.commands.prepare_store.call_command", lambda *_, **__: None)
    paid = {"amount_micros": USD, "state": "paid", "paid_at": timezone.now()}
    payer.wallet.top_ups.create(mode="fake", **paid)
    assert modes.clash() == ""
    ledger.wallet_of(payer.party).top_ups.create(mode=paid_in, **paid)
    with pytest.raises(CommandError, match=cause):
        call_command("prepare_store")
    with pytest.raises(NoPayments):
        modes.require_usable()


def test_a_test_key_is_refused_while_a_real_payment_could_still_arrive(payer, settings, monkeypatch):
    settings.LOCAL_MODE = False
    monkeypatch.setattr(gateway, "mode", lambda: gateway.Mode.TEST)
    ledger.wallet_of(payer.party).top_ups.create(mode="live", amount_micros=USD)
    for standing, clashes in ("open", True), ("pending", True), ("mismatched", True), ("expired", False):
        TopUp.objects.update(state=standing)
        assert bool(modes.clash()) is clashes


def test_someone_with_real_money_can_leave_once_it_is_refunded(stripe, payer, settings):
    settings.LOCAL_MODE = False
    top_up, unpaid = topped_up(stripe, payer), started(payer)
    spend(payer, 1)
    with pytest.raises(Conflict, match=r"holds \$19.999999 .* refunded.* under way \(1\)"):
        deletion.delete(user=payer)
    payer.browser.post(f"{unpaid.page_url}/cancel")
    refund(payer, top_up, refunds.refundable_micros(top_up))
    deletion.delete(user=payer)
    assert (payer.is_active, available(payer), faults(), list(queries.in_trouble())) == (False, 0, [], [])
    stripe.fail_refund(stripe.all("refund")[0]["id"])
    stripe.deliver()
    assert (top_up in queries.in_trouble(), faults()) == (True, [])
