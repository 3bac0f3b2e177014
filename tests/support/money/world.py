"""One episode's store, Stripe and model, and what must be true of them after every operation."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from django.db import connections, transaction
from django.test import override_settings
from django.utils import timezone

from marketplace.ledger import services as ledger
from marketplace.refusals import ShortWallet
from tests.support.money.model import Model
from tests.support.stripe import Fault, Stripe

USD, CENT = 1_000_000, 10_000
MODELLED = ("available", "held", "escrow", "stake", "pledged", "earnings", "fees", "commission", "model_charges")

OPERATIONS = {}


class Operation(NamedTuple):
    perform: Callable
    weight: int
    refusals: tuple


def operation(weight, *refusals):
    """Any refusal that is not one of these kinds is a failure."""

    def register(function):
        OPERATIONS[function.__name__] = Operation(function, weight, refusals)
        return function

    return register


class Idle(Exception):
    """The operation has nothing to act on, and does not count."""


class Tally:
    def __init__(self):
        self.done, self.refused, self.faults, self.outcomes = Counter(), Counter(), Counter(), Counter()

    @property
    def total(self):
        return self.done.total() + self.refused.total()


def _rows(query, *values):
    """The checks read the tables themselves: it is quicker, and they then share no query with the store."""
    return connections["default"].connection.execute(query, values).fetchall()


class World(ExitStack):
    """Leaving it rolls the database back."""

    def __init__(self, cast, server, tally, *, is_local):
        super().__init__()
        self.cast, self.tally, self.is_local = cast, tally, is_local
        self.people, self.teams, self.stripe = cast.people, cast.teams(), Stripe(server)
        self.ahead, real_now = timedelta(), timezone.now
        self.enter_context(patch.object(timezone, "now", lambda: real_now() + self.ahead))
        self.enter_context(override_settings(LOCAL_MODE=is_local, LEASE_S=3_600))
        self.enter_context(transaction.atomic())
        self.callback(transaction.set_rollback, True)
        self.model = Model(timezone.now)
        self.rng, self.steps = Random(0), 0

        self.owners = {person.party_id: person for person in self.people} | {cast.organisation.party_id: self.people[0]}
        parties = [*(person.party for person in self.people), cast.organisation.party]
        self.wallets = {party.pk: ledger.wallet_of(party) for party in parties}
        self.balances = Counter()  # the ledger's, by purse and account, as of the last check
        self.booked = Counter()  # the part of those that the store says Stripe brought or took
        self.totals = defaultdict(Counter)  # of each purse's dealings with Stripe, by name
        self.top_ups, self.accounts, self.events, self.delivered = [], {}, [], []
        self._last_transfer = self._requests_checked = 0

        database = connections["default"]
        depth, fault_for = len(database.atomic_blocks), server.fault_for
        self._calls_in_transactions = []

        def watch(request):
            if len(database.atomic_blocks) > depth:
                self._calls_in_transactions.append(request)
            return fault_for(request)

        server.fault_for = watch

    def pick(self, candidates):
        if not (candidates := list(candidates)):
            raise Idle
        return self.rng.choice(candidates)

    def chance(self, probability):
        return self.rng.random() < probability

    def amount(self, most, *, least=1, unit=1):
        """Often at an edge."""
        least, most = least // unit, max(most, least) // unit
        return self.pick([least, most, most, *[self.rng.randint(least, most)] * 5]) * unit

    def key(self):
        return uuid.UUID(int=self.rng.getrandbits(96) << 32 | self.steps)

    def twice(self, request):
        """As a double click does."""
        first = request()
        if self.chance(0.2):
            self.tally.faults["repeated request"] += 1
            assert request() == first, "a repeated request had another result"
        return first

    def wait(self, **length):
        self.ahead += timedelta(**length)
        self.stripe.advance(int(timedelta(**length).total_seconds()))

    @contextmanager
    def bad_network(self, probability=0.4):
        if self.chance(probability):
            self.stripe.fail_next(self.pick(Fault), self.pick(["POST", "POST", "GET"]), times=self.pick([1, 1, 2]))
        try:
            yield
        finally:
            self.tally.faults.update(fault.replace("_", " ") for fault in self.stripe.injected)
            self.stripe.faults, self.stripe.injected = [], []

    @contextmanager
    def spending(self, purse, micros, account="available"):
        """It must be refused for want of money exactly when the money is not there."""
        is_covered = micros <= self.balances[purse, account]  # a debt blocks even a launch that holds nothing
        try:
            yield
        except ShortWallet:
            assert not is_covered, "a wallet that covered it was called short"
            raise
        assert is_covered, "money was spent that was not there"

    def perform(self, name, seed):
        """A refusal counts, since the check then shows that it moved nothing."""
        self.rng = Random(f"{name}:{seed}")
        self.steps += 1
        try:
            OPERATIONS[name].perform(self)
        except Idle:
            return
        except OPERATIONS[name].refusals:
            self.tally.refused[name] += 1
        else:
            self.tally.done[name] += 1
        self.check()

    def check(self):
        self.follow_runs()
        self._read_the_ledger()
        self._the_ledger_is_as_modelled()
        self._nothing_is_credited_or_paid_twice()
        assert not self._calls_in_transactions, f"Stripe was called in a transaction: {self._calls_in_transactions}"

    def follow_runs(self):
        """The store says when a run has ended. What that costs, and that its hold is gone, is for the model to say."""
        if not (live := {job.id: job for job in self.model.jobs if not job.reason}):
            return
        query = "SELECT id, stop_reason, verdict, ended_at, paid_micros FROM runs_run WHERE id = ANY(%s)"
        for run_id, *how, at, paid in _rows(f"{query} AND ended_at IS NOT NULL ORDER BY ended_at", list(live)):
            job = live[run_id]
            assert tuple(how) == (job.told or ("stopped", "unchecked")), "a run ended otherwise than it was told to"
            assert all(hire.reason for hire in job.hires), "a run ended before one that it hired"
            self.model.end(job, *how, at)
            assert paid == job.paid, f"a {job.price[0]} run that ended {how} paid {paid}, and should pay {job.paid}"
            self.tally.outcomes[f"{job.price[0]} run, {'fee paid' if job.fee else 'no fee'}"] += 1

    def _read_the_ledger(self):
        purses = {wallet.pk: purse for purse, wallet in self.wallets.items()}
        accounts = {}
        for pk, wallet_id, kind, micros in _rows("SELECT id, wallet_id, kind, balance_micros FROM ledger_account"):
            accounts[pk] = purses[wallet_id], kind
            self.balances[accounts[pk]] = micros
        assert self.balances.total() == 0, "the ledger does not sum to zero"
        query = "SELECT id, kind, source_id, destination_id, amount_micros FROM ledger_transfer"
        for pk, kind, source, destination, micros in _rows(f"{query} WHERE id > %s ORDER BY id", self._last_transfer):
            self._last_transfer, ends = pk, {accounts[source]: -micros, accounts[destination]: micros}
            self.tally.outcomes[f"transfer: {kind}"] += 1
            purse = accounts[source][0]
            self.totals[purse][kind] += micros
            if (purse, "stripe") in ends:
                for (_, account), change in ends.items():
                    self.booked[purse, "earnings" if account == "paying_out" else account] += change
            elif kind == "write_off_recovered":
                self.model.move(purse, micros, "available", None)

    def _the_ledger_is_as_modelled(self):
        for purse in self.wallets:
            for account in MODELLED:
                found = self.balances[purse, account] + (self.balances[purse, "paying_out"] * (account == "earnings"))
                due = self.model.has[purse, account] + self.booked[purse, account]
                assert found == due, f"{account} is {found}, and should be {due}"

    def _nothing_is_credited_or_paid_twice(self):
        for totals in self.totals.values():
            assert totals["top_up"] <= totals["paid at Stripe"], "more was credited than was paid"
            assert totals["write_off_recovered"] <= totals["write_off"], "more was recovered than was written off"
        if self._requests_checked == (requests := len(self.stripe.requests)):
            return
        self._requests_checked = requests
        payers = {payment_id: purse for purse, payment_id in self.payments()}
        payees = {account_id: purse for purse, account_id in self.accounts.items()}
        refunds = [each for each in self.stripe.all("refund") if each["metadata"]]
        transfers = self.stripe.all("transfer")
        references = [each["transfer_group"] for each in transfers] + [
            each["metadata"]["reference"] for each in refunds + self.stripe.all("transfer_reversal") if each["metadata"]
        ]
        assert len(references) == len(set(references)), "Stripe did something twice"
        sent = Counter()
        for each in refunds:
            sent[payers[each["payment_intent"]], "refunds asked for"] += each["amount"] * CENT
        for each in transfers:
            sent[payees[each["destination"]], "payouts asked for"] += each["amount"] * CENT
        for (purse, asked), micros in sent.items():
            assert micros <= self.totals[purse][asked], f"Stripe sent more than the {asked}"

    def payments(self):
        return [(each.purse, each.payment_id) for each in self.top_ups if each.payment_id]
