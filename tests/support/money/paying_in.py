"""Top-ups, refunds and disputes, and the events that tell of them."""

import time
from contextlib import suppress
from dataclasses import dataclass

from marketplace.fake_stripe.books import Rejection
from marketplace.ledger import services as ledger
from marketplace.payments import debts, looking, refunds, top_ups
from marketplace.payments.models import TopUp
from marketplace.refusals import Conflict, NoPayments, Refusal
from tests.support.money.world import CENT, USD, Idle, operation


@dataclass
class Purchase:
    id: object
    purse: int
    micros: int
    checkout_id: str
    payment_id: str = ""

    def row(self):
        return TopUp.objects.select_related("wallet").get(pk=self.id)


def begin(world, purse, micros):
    asked = {"by": world.owners[purse], "wallet": world.wallets[purse], "key": world.key().hex}
    row = world.twice(lambda: top_ups.start(**asked, amount_micros=micros, origin="http://store.test"))
    world.top_ups.append(purchase := Purchase(row.pk, purse, micros, row.checkout_id))
    return purchase


def pay(world, purchase, *, delayed=False):
    purchase.payment_id = world.stripe.pay(purchase.checkout_id, delayed=delayed)
    world.totals[purchase.purse]["paid at Stripe"] += 0 if delayed else purchase.micros


def _with_status(world, kind, status, field):
    ids = {each["id"] for each in world.stripe.all(kind, status=status)}
    return world.pick(each for each in world.top_ups if getattr(each, field) in ids)


def _paid(world):
    return _with_status(world, "payment_intent", "succeeded", "payment_id")


@operation(5, NoPayments, Conflict)
def start_top_up(world):
    purse = min(world.rng.sample(sorted(world.wallets), 2), key=lambda purse: world.balances[purse, "available"])
    with world.bad_network(0.2):
        begin(world, purse, world.amount(40 * USD, least=5 * USD, unit=CENT))


@operation(5)
def pay_checkout(world):
    purchase, delayed = _with_status(world, "checkout.session", "open", "checkout_id"), world.chance(0.35)
    pay(world, purchase, delayed=delayed)
    if world.chance(0.6):  # the buyer comes back, which they need not
        with world.bad_network(0.2):
            looking.look_if_possible(purchase.row())


@operation(3)
def bank_settles_a_debit(world):
    purchase, succeeds = _with_status(world, "payment_intent", "processing", "payment_id"), world.chance(0.65)
    world.stripe.settle(purchase.payment_id, succeeds=succeeds)
    world.totals[purchase.purse]["paid at Stripe"] += purchase.micros * succeeds
    world.tally.faults["unpaid, then paid" if succeeds else "unpaid, then failed"] += 1


@operation(1, NoPayments, Conflict)
def cancel_top_up(world):
    with world.bad_network(0.2):
        top_ups.cancel(top_up=world.pick(world.top_ups[-2:]).row())


@operation(3, Conflict)
def ask_for_refund(world):
    purchase = _paid(world)
    row, key = purchase.row(), world.key().hex
    most = max(0, min(purchase.micros, world.balances[purchase.purse, "available"]))
    micros = world.amount(most // world.pick([1, 4, 4]), least=CENT, unit=CENT)
    world.stripe.hold_refunds(world.chance(0.3))
    with world.bad_network(0.6), world.spending(purchase.purse, micros):
        world.twice(lambda: refunds.request(by=world.owners[purchase.purse], top_up=row, amount_micros=micros, key=key))
    world.totals[purchase.purse]["refunds asked for"] += micros


@operation(1)
def refund_in_dashboard(world):
    purchase = _paid(world)
    micros = world.amount(purchase.micros, least=CENT, unit=CENT)
    with suppress(Rejection):
        world.stripe.refund(purchase.payment_id, micros)
        world.tally.faults["partial refund"] += micros < purchase.micros
        return
    raise Idle


@operation(2)
def bank_answers_a_refund(world):
    refund = world.pick(world.stripe.all("refund", status=["pending", "succeeded"]))
    if refund["status"] == "pending" and world.chance(0.6):
        world.stripe.complete_refund(refund["id"])
    else:
        world.stripe.fail_refund(refund["id"])
        world.tally.faults["failed refund"] += 1


@operation(2)
def dispute(world):
    charge = world.pick(each for each in world.stripe.all("charge") if not each["disputed"])
    micros = world.amount(charge["amount"] * CENT + USD, least=CENT, unit=CENT)
    world.stripe.dispute(charge["payment_intent"], micros, inquiry=world.chance(0.3))
    world.tally.faults["dispute"] += 1


@operation(2)
def bank_decides_a_dispute(world):
    opened = world.pick(world.stripe.all("dispute", status=["warning_needs_response", "needs_response"]))
    if opened["status"] == "warning_needs_response" and world.chance(0.6):
        world.stripe.escalate(opened["id"])
    else:
        world.stripe.close_dispute(opened["id"], won=world.chance(0.6))


@operation(1, Conflict)
def write_off_debt(world):
    purse = world.pick(purse for purse in world.wallets if world.balances[purse, "available"] < 0)
    debts.write_off(wallet=world.wallets[purse], amount_micros=(debt := -world.balances[purse, "available"]))
    world.model.move(purse, debt, None, "available")


def _waiting(world):
    world.events += world.stripe.take_events()
    return world.events


def _deliver(world, event):
    with world.bad_network(0.1):
        world.stripe.deliver([event])
    world.delivered.append(event)


@operation(16)
def deliver_an_event(world):
    event = world.pick(_waiting(world)[: world.pick([1, None])])
    world.tally.faults["reordered event"] += event is not world.events[0]
    world.events.remove(event)
    _deliver(world, event)


@operation(2)
def repeat_an_event(world):
    event = world.pick(world.delivered)
    if world.chance(0.5):
        event = event | {"id": f"evt_{world.key().hex}"}
        world.tally.faults["second event for one change"] += 1
    else:
        world.tally.faults["repeated event"] += 1
    _deliver(world, event)


@operation(3)
def lose_an_event(world):
    _waiting(world).remove(world.pick(world.events))
    world.tally.faults["lost event"] += 1


@operation(1)
def forge_an_event(world):
    event = world.pick(_waiting(world) + world.delivered)
    signing = world.pick([{"secret": "whsec_guessed"}, {"at": int(time.time()) - 3_600}])
    assert world.stripe.post(event, **signing).status_code == 400, "a forged event was taken"
    world.tally.faults["forged or stale event"] += 1


@operation(1, Refusal)
def grant_demo_credit(world):
    purse, micros, key = world.pick(sorted(world.wallets)), world.amount(10 * USD), world.key()
    wallet = world.wallets[purse]
    world.twice(lambda: ledger.grant_demo_credit(wallet=wallet, amount_micros=micros, reference=f"grant:{key}"))
    assert world.is_local, "demo credit was granted in production"
    world.model.move(purse, micros, None, "available")


@operation(1, Refusal)
def move_demo_credit(world):
    source, destination = world.rng.sample([world.people[0].party_id, world.cast.organisation.party_id], 2)
    micros, reference = world.amount(5 * USD), f"move:{world.key()}"
    wallets = {"source": world.wallets[source], "destination": world.wallets[destination]}
    with world.spending(source, micros):
        world.twice(lambda: ledger.move_demo_credit(**wallets, amount_micros=micros, reference=reference))
    assert world.is_local, "real money was moved between wallets"
    world.model.move(source, micros, "available", None)
    world.model.move(destination, micros, None, "available")
