"""Transactions cannot deadlock while each takes its locks in one order. These read the order from their SQL."""

import re
import uuid

import pytest
from django.db import connection
from django.utils import timezone

from agents_runtime.core.tools import Grants
from agents_runtime.engine.terms import Terms
from marketplace.installs import services as installs
from marketplace.personal_data import closing, deletion
from marketplace.runs import buying, seats, services, shared_wallets, steering, waiting
from tests.support.deals import ended, order, priced
from tests.support.listings import published
from tests.support.organisations import organisation
from tests.support.runs import launch
from tests.support.teams import team

ORDER = ["accounts_user", "organisations_organisation", "catalog_listing", "runs_run", "ledger_wallet"]
TEAM = team("- {id: one, role: writer, ask: hello}")
_LOCKING = re.compile(r'SELECT .*? FROM "(\w+)".* FOR (?:NO KEY )?UPDATE|UPDATE "(\w+)"')


def tables_locked_by(work):
    """For each of its outermost transactions, in the order in which it first locks them."""
    depth, transactions = len(connection.savepoint_ids), {}

    def note(execute, sql, *more):
        if (found := _LOCKING.match(sql)) and (table := found[1] or found[2]) in ORDER:
            transactions.setdefault(connection.savepoint_ids[depth], {})[table] = None
        return execute(sql, *more)

    with connection.execute_wrapper(note):
        work()
    return [[table.partition("_")[2] for table in tables] for tables in transactions.values()]


@pytest.fixture
def firm(buyer, person):
    made = organisation(buyer, member := person(), micros=500_000)
    made.member = member
    return made


def test_launching_installing_and_closing(buyer, person, firm):
    settings = {"version": published(person(), TEAM), "grants": Grants(), "inputs": {}, "cap_micros": 1_000}
    for work, tables in [
        (lambda: launch(buyer), ["user", "wallet", "run"]),  # a new run, which nobody else can see yet
        (lambda: installs.install(user=buyer, **settings), ["user", "listing"]),
        (lambda: installs.install(user=buyer, organisation=firm, **settings), ["organisation", "listing"]),
        (lambda: installs.uninstall(user=buyer, install=buyer.party.installs.get()), ["user", "listing"]),
        (
            lambda: shared_wallets.contribute(by=buyer, organisation=firm, amount_micros=1, nonce=uuid.uuid4()),
            ["organisation", "wallet"],
        ),
        (lambda: closing.close(by=buyer, organisation=firm), ["organisation", "listing", "wallet"]),
    ]:
        assert tables_locked_by(work) == [tables]


def test_deleting_someone_who_plays_in_a_colleagues_run(buyer, firm):
    version, terms = published(buyer, TEAM), Terms(people={"writer": "a.friend@example.com"})
    run = services.launch(user=buyer, version=version, goal="a goal", cap_micros=50_000, terms=terms, organisation=firm)
    seats.accept(user=firm.member, seat=run.seats.get())
    installs.install(user=firm.member, version=version, grants=Grants(), inputs={}, cap_micros=1_000)
    assert tables_locked_by(lambda: deletion.delete(user=firm.member)) == [[each.partition("_")[2] for each in ORDER]]


def test_the_sweeper_holds_one_wallet_at_a_time(buyer, firm):
    for payer in (firm, None):
        steering.pause(run=launch(buyer, organisation=payer))
    past = timezone.now().replace(year=2020, day=1)
    buyer.runs.update(paused_until=past, waiting_until=past)
    assert tables_locked_by(waiting.end_overdue_waits) == [["run", "wallet"]] * 2


def test_buying_a_delivery_locks_its_buyer_first_so_that_a_second_click_waits(buyer, person):
    run = ended(order(buyer, priced(person(), "per_success")), "stopped", files={"main.py": b"x"})
    assert tables_locked_by(lambda: buying.buy(run=run, price_micros=100_000)) == [["user", "run", "wallet"]]
