"""The gateway, through the real SDK, against the fake."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from marketplace import gateway
from marketplace.gateway import calls
from tests.support.stripe import Fault

USD = 1_000_000


def checkout(key="c", micros=10 * USD, **more):
    urls = {"success_url": "http://store.test/done?id={CHECKOUT_SESSION_ID}", "cancel_url": "http://store.test/back"}
    return gateway.create_checkout(key=key, reference=f"ref:{key}", amount_micros=micros, title="Credit", **urls | more)


def transfer(account_id, key="t", micros=3 * USD):
    return gateway.create_transfer(key=key, reference="payout:1", account_id=account_id, amount_micros=micros)


@pytest.fixture
def account(stripe):
    return stripe.onboard(gateway.create_account(key="a", reference="party:1", email="maker@example.com"))


def test_a_checkout_is_paid_at_once_by_card(stripe):
    made = checkout()
    assert (made.status, made.is_paid, made.amount_micros, made.reference) == ("open", False, 10 * USD, "ref:c")
    payment_id = stripe.pay()

    [found] = gateway.list_checkouts(payment_id=payment_id)
    assert (found.id, found.is_paid, found.url) == (made.id, True, "")
    payment, [moved] = gateway.fetch_payment(payment_id), gateway.list_balance_transactions()
    assert (payment.reference, payment.received_micros) == ("ref:c", 10 * USD)
    assert (moved.source_id, moved.amount_micros, moved.fee_micros) == (payment.charge_id, 10 * USD, 590_000)
    assert gateway.balance().available_micros == 10_010 * USD - 590_000
    with pytest.raises(gateway.Refused):
        gateway.expire_checkout(made.id)


@pytest.mark.parametrize("succeeds", [True, False])
def test_a_delayed_payment_completes_its_checkout_unpaid(stripe, succeeds):
    made = checkout()
    payment_id = stripe.pay(delayed=True)
    waiting = gateway.fetch_checkout(made.id)
    assert (waiting.status, waiting.is_paid, gateway.fetch_payment(payment_id).has_failed) == ("complete", False, False)

    stripe.settle(payment_id, succeeds=succeeds)
    assert gateway.fetch_checkout(made.id).is_paid == succeeds != gateway.fetch_payment(payment_id).has_failed
    assert [event.type.rpartition(".")[2] for event in gateway.list_events()] == [
        "completed",
        "async_payment_succeeded" if succeeds else "async_payment_failed",
    ]


def test_refunds_are_partial_and_can_fail_afterwards(stripe):
    checkout()
    payment_id = stripe.pay()
    ours = gateway.create_refund(key="r", reference="refund:1", payment_id=payment_id, amount_micros=4 * USD)
    stripe.refund(payment_id, 6 * USD)
    with pytest.raises(gateway.Refused) as refused:
        gateway.create_refund(key="r2", reference="refund:2", payment_id=payment_id, amount_micros=USD)
    assert refused.value.code == "charge_already_refunded"

    stripe.fail_refund(ours.id)
    listed = [(r.reference, r.amount_micros, r.has_failed) for r in gateway.list_refunds(payment_id=payment_id)]
    assert listed == [("refund:1", 4 * USD, True), ("", 6 * USD, False)]
    assert sum(moved.amount_micros for moved in gateway.list_balance_transactions()) == 4 * USD


@pytest.mark.parametrize(("won", "withdrawn"), [(True, 0), (False, 7 * USD)])
def test_a_dispute_says_what_stripe_has_taken(stripe, won, withdrawn):
    checkout()
    dispute_id = stripe.dispute(stripe.pay(), 7 * USD, inquiry=True)
    assert gateway.fetch_dispute(dispute_id).withdrawn_micros == 0
    stripe.escalate(dispute_id)
    assert gateway.fetch_dispute(dispute_id).withdrawn_micros == 7 * USD
    stripe.close_dispute(dispute_id, won=won)
    assert [dispute.withdrawn_micros for dispute in gateway.list_disputes()] == [withdrawn]


def test_an_account_is_paid_only_after_onboarding(stripe):
    account_id = gateway.create_account(key="a", reference="party:1", email="maker@example.com")
    assert not gateway.can_be_paid(account_id)
    with pytest.raises(gateway.Refused):
        transfer(account_id)
    stripe.onboard(account_id)
    assert gateway.can_be_paid(account_id)
    assert transfer(account_id, key="new").amount_micros == stripe.balance(account_id) == 3 * USD


@pytest.mark.parametrize(
    ("fault", "was_made", "is_replayed"),
    [
        (Fault.LOST_REQUEST, False, False),
        (Fault.LOST_REPLY, True, False),
        (Fault.RATE_LIMIT, False, False),
        (Fault.ERROR_BEFORE, False, True),
        (Fault.ERROR_AFTER, True, True),
    ],
)
def test_no_fault_of_the_network_or_of_stripe_is_taken_for_a_refusal(stripe, account, fault, was_made, is_replayed):
    stripe.fail_next(fault)
    with pytest.raises(gateway.Unknown):
        transfer(account)
    assert len(gateway.list_transfers(reference="payout:1")) == was_made

    if is_replayed:
        with pytest.raises(gateway.Unknown):
            transfer(account)
    else:
        assert [transfer(account)] == gateway.list_transfers(reference="payout:1")


def test_a_key_replays_its_answer_until_it_expires(stripe, account):
    first = transfer(account)
    assert transfer(account) == first
    with pytest.raises(gateway.Unknown, match="other parameters"):
        transfer(account, micros=USD)
    stripe.advance(24 * 60 * 60)
    assert transfer(account).id != first.id


def test_a_low_balance_is_a_refusal_that_its_key_replays(stripe, account):
    for balance_micros in (USD, 100 * USD):
        stripe.set_balance(balance_micros)
        with pytest.raises(gateway.LowBalance):
            transfer(account)
    sent = transfer(account, key="new")

    made = gateway.create_reversal(key="v", reference="back:1", transfer_id=sent.id, amount_micros=USD)
    stripe.set_balance(0, account)
    with pytest.raises(gateway.LowBalance):
        gateway.create_reversal(key="v2", reference="back:2", transfer_id=sent.id, amount_micros=USD)
    assert gateway.list_reversals(sent.id) == [made]
    assert gateway.list_transfers(account_id=account)[0].reversed_micros == USD


def test_a_list_is_whole_or_an_error(stripe, monkeypatch):
    monkeypatch.setattr(calls, "PAGE_SIZE", 2)
    made = [checkout(key=str(number)) for number in range(5)]
    assert gateway.list_checkouts() == made
    assert gateway.list_checkouts(since=datetime.now(UTC) + timedelta(minutes=1)) == []
    monkeypatch.setattr(calls, "MAX_PAGES", 2)
    with pytest.raises(gateway.Unknown, match="more than 4"):
        gateway.list_checkouts()


def test_bad_requests_are_named(stripe):
    with pytest.raises(ValueError, match="whole cents"):
        checkout(micros=USD + 1)
    with pytest.raises(gateway.Refused, match=r"\$0\.50"):
        checkout(micros=490_000)
    with pytest.raises(gateway.NotFound):
        gateway.fetch_checkout("cs_none")
    assert checkout().status == "open"  # a request that fails validation does not use up its key


def test_with_payments_off_nothing_is_asked():
    with pytest.raises(gateway.Off, match="STRIPE_SECRET_KEY is not set"):
        gateway.balance()
    with pytest.raises(gateway.BadEvent):
        gateway.verify_event(body=b"{}", signature="t=1,v1=0")


def test_only_a_fresh_signed_event_of_this_mode_is_believed(stripe):
    made, payment_id = checkout(), stripe.pay()
    [event] = stripe.take_events()
    body, signature = stripe.signed(event)
    believed = gateway.verify_event(body=body, signature=signature)
    assert (believed.id, believed.object_id, believed.payment_id) == (event["id"], made.id, payment_id)

    changes = [{"livemode": True}, {"id": "evt\0"}, {"id": 7}, {"type": ""}, {"data": []}, {"created": 10**30}]
    for bad_body, bad_signature in [
        (body + b" ", signature),
        *((body, header) for header in ("", "t=1", "t=x,v1=", "t=1,v1", "t=1,v1=é")),
        stripe.signed(event, secret="whsec_other"),
        stripe.signed(event, at=int(time.time()) - 301),
        *(stripe.signed(odd) for odd in (b"\xff", b"", b"[]", b"null", b"[" * 100_000, b'{"object": "v2.core.event"}')),
        *(stripe.signed(json.dumps(event | change).encode()) for change in changes),
    ]:
        with pytest.raises(gateway.BadEvent):
            gateway.verify_event(body=bad_body, signature=bad_signature)
