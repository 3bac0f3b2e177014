"""The fake Stripe, worked by a test: as the buyer, their bank, Stripe's dashboard and a bad network. In micros."""

from functools import partialmethod

from django.test import Client

from marketplace.fake_stripe import api, charges, connect, webhooks
from marketplace.fake_stripe.api import Fault
from marketplace.fake_stripe.books import Books
from marketplace.gateway import connection
from marketplace.gateway.objects import MICROS_PER_CENT, cents

__all__ = ["Fault", "Stripe"]


class Stripe:
    """Events wait until the test delivers or loses them."""

    def __init__(self, server):
        self.address = server.address
        self.books = server.books = Books()
        self.books.address = server.address
        self.client = Client()
        self.requests = []
        self.faults = []
        self.injected = []
        server.fault_for = self._fault_for

    def _do(self, action, *arguments, **keywords):
        with self.books.changing():
            return action(self.books, *arguments, **keywords)

    def all(self, kind, **filters):
        """Stripe's own JSON, in cents, oldest first: `stripe.all("transfer")`."""
        return self._do(Books.find, kind, **filters)[::-1]

    def pay(self, checkout_id=None, *, delayed=False):
        """Pays the newest checkout, unless one is named. Returns the payment's id."""
        checkout_id = checkout_id or self._do(Books.find, "checkout.session", limit=1)[0]["id"]
        return self._do(charges.pay, checkout_id, delayed=delayed)["id"]

    settle = partialmethod(_do, charges.settle)  # (payment_id, succeeds=True)
    expire = partialmethod(_do, charges.expire)  # (checkout_id)

    def refund(self, payment_id, micros=None):
        """As in Stripe's dashboard. Returns the refund's id."""
        params = {"payment_intent": payment_id, **({"amount": cents(micros)} if micros else {})}
        return self._do(charges.create_refund, params)["id"]

    def hold_refunds(self, hold=True):
        """New ones stay pending until `complete_refund` or `fail_refund`."""
        self.books.holds_refunds = hold

    complete_refund = partialmethod(_do, charges.complete_refund)  # (refund_id)
    fail_refund = partialmethod(_do, charges.fail_refund)  # (refund_id)

    def dispute(self, payment_id, micros=None, *, inquiry=False):
        return self._do(charges.dispute, payment_id, amount=micros and cents(micros), inquiry=inquiry)["id"]

    escalate = partialmethod(_do, charges.escalate)  # (dispute_id)
    close_dispute = partialmethod(_do, charges.close_dispute)  # (dispute_id, won=)

    def onboard(self, account_id=None, *, can_be_paid=True):
        account_id = account_id or self._do(Books.find, connect.ACCOUNT, limit=1)[0]["id"]
        self._do(connect.set_can_be_paid, account_id, can=can_be_paid)
        return account_id

    def reverse(self, transfer_id, micros=None):
        """As in Stripe's dashboard."""
        return self._do(connect.create_reversal, {"amount": cents(micros)} if micros else {}, transfer_id)["id"]

    def balance(self, account_id=""):
        """The platform's, which opens at $10,000, or a connected account's."""
        return self._do(Books.balance, account_id) * MICROS_PER_CENT

    def set_balance(self, micros, account_id=""):
        self._do(Books.set_balance, micros // MICROS_PER_CENT, account_id)

    def fail_next(self, fault, on="POST", *, times=1):
        """`on` is any part of the request line, such as "POST /v1/transfers", "reversals" or "GET"."""
        self.faults += [(Fault(fault), on)] * times

    def _fault_for(self, request):
        self.requests.append(request)
        for fault, on in self.faults:
            if on in f"{request.method} {request.path}":
                self.faults.remove((fault, on))
                self.injected.append(fault)
                return fault
        return None

    def expire_keys(self):
        self._do(api.forget_keys, older_than_s=0)

    def advance(self, seconds):
        """Moves Stripe's clock alone, which expires old keys, links and checkouts."""
        self.books.ahead_s += seconds
        self._do(api.forget_keys)
        self._do(charges.expire_overdue)

    def take_events(self):
        """Those not yet sent, oldest first. They are lost unless they are passed to `deliver`."""
        with self.books.changing():
            waiting = self.books.sql.execute("SELECT event FROM outbox ORDER BY rowid").fetchall()
            self.books.sql.execute("DELETE FROM outbox")
            return [self.books.get("event", event_id) for (event_id,) in waiting]

    def signed(self, event, *, secret=None, at=None):
        """The body and its Stripe-Signature. `event` may be any bytes."""
        body = event if isinstance(event, bytes) else api.to_json(event).encode()
        return body, webhooks.signature(body, secret or connection.current().webhook_secret, at=at)

    def post(self, event, **signing):
        body, signature = self.signed(event, **signing)
        return self.client.post(webhooks.PATH, body, "application/json", headers={"Stripe-Signature": signature})

    def deliver(self, events=None):
        """Posts all that wait, or these: repeat, reorder or drop what `take_events` gave."""
        events = self.take_events() if events is None else events
        for event in events:
            response = self.post(event)
            assert 200 <= response.status_code < 300, (event["type"], response.content)
        return events
