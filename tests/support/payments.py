"""Money paid in through the fake Stripe."""

from datetime import timedelta

from django.utils import timezone

from marketplace.books import audit as books
from marketplace.ledger import services as ledger
from marketplace.payments import reconciler, top_ups

USD = 1_000_000


def started(person, micros=20 * USD, wallet=None):
    wallet = wallet or ledger.wallet_of(person.party)
    return top_ups.start(by=person, wallet=wallet, amount_micros=micros, origin="http://testserver")


def topped_up(stripe, person, micros=20 * USD, wallet=None):
    top_up = started(person, micros, wallet)
    stripe.pay(top_up.checkout_id)
    stripe.deliver()
    top_up.refresh_from_db()
    return top_up


def reconcile(**later):
    reconciler.reconcile(now=timezone.now() + timedelta(**later))


def faults():
    return [*books.faults(), *books.faults_at_stripe()]
