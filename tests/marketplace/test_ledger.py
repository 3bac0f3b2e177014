import uuid
from contextlib import suppress

import pytest
from django.db import IntegrityError, connection, transaction
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from agents_runtime.core.outcome import StopReason
from marketplace.ledger import queries
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Account, Currency, Transfer, Wallet
from marketplace.refusals import Conflict, Refusal, ShortWallet
from marketplace.runs import leases, recording, services
from tests.support import runs


class Buyers(RuleBasedStateMachine):
    """Two people's money, beside a plain account of what it should be."""

    make_person = None

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.people = [self.make_person(50_000), self.make_person(0)]
        self.available = [50_000, 0]
        self.live = []
        self.grants = set()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @initialize()
    def start_with_a_run(self):
        self.launch(0, 10_000)

    @rule(who=st.integers(0, 1), micros=st.sampled_from([1, 7_000, 30_000]), name=st.integers(0, 2))
    def grant(self, who, micros, name):
        reference = f"grant:{who}-{micros}-{name}"
        ledger.grant_demo_credit(wallet=self.people[who].wallet, amount_micros=micros, reference=reference)
        self.available[who] += 0 if reference in self.grants else micros
        self.grants.add(reference)

    @rule(who=st.integers(0, 1), cap=st.integers(3_000, 40_000))
    def launch(self, who, cap):
        if cap > self.available[who]:
            with pytest.raises(ShortWallet):
                runs.launch(self.people[who], cap)
            return
        key = uuid.uuid4().hex
        run = runs.launch(self.people[who], cap, idempotency_key=key)
        assert runs.launch(self.people[who], cap, idempotency_key=key) == run
        self.available[who] -= cap
        self.live.append({"who": who, "run": run, "lease": leases.claim(run.pk)[0], "spent": 0, "open": {}})

    @precondition(lambda self: self.live)
    @rule(pick=st.randoms(), micros=st.integers(0, 12_000))
    def reserve(self, pick, micros):
        state = pick.choice(self.live)
        if state["spent"] + sum(state["open"].values()) + micros > state["run"].cap_micros:
            with pytest.raises(IntegrityError, match="never_more_than_the_cap"):
                runs.reserve(state["lease"], micros)
        else:
            state["open"][runs.reserve(state["lease"], micros)] = micros

    @precondition(lambda self: any(state["open"] for state in self.live))
    @rule(pick=st.randoms(), share=st.floats(0, 1))
    def settle(self, pick, share):
        state = pick.choice([state for state in self.live if state["open"]])
        call, reserved = state["open"].popitem()
        with pytest.raises(IntegrityError, match="charged_within_reservation"):
            runs.settle(state["lease"], call, reserved + 1)
        runs.settle(state["lease"], call, int(reserved * share))
        state["spent"] += int(reserved * share)

    @precondition(lambda self: self.live)
    @rule(pick=st.randoms(), by_its_owner=st.booleans())
    def end(self, pick, by_its_owner):
        state = self.live.pop(pick.randrange(len(self.live)))
        if by_its_owner:
            leases.release(state["lease"])
        else:
            recording.close_without_running(leases.locked(state["lease"]), StopReason.PROVIDER_DOWN, "down")
        services.stop(run=state["run"])
        services.stop(run=state["run"])
        self.available[state["who"]] += state["run"].cap_micros - state["spent"]

    @invariant()
    def the_ledger_balances_and_agrees(self):
        assert runs.audit() == []
        for who, person in enumerate(self.people):
            held = sum(state["run"].cap_micros for state in self.live if state["who"] == who)
            assert queries.balance(person.wallet) == queries.Balance(self.available[who], held)


def test_the_ledger_balances_under_generated_operations(person):
    Buyers.make_person = staticmethod(person)
    run_state_machine_as_test(Buyers, settings=hypothesis_settings(max_examples=25, stateful_step_count=25))


def sql(statement):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        cursor.execute(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE ledger_transfer SET amount_micros = 1",
        "DELETE FROM ledger_transfer",
        "TRUNCATE ledger_transfer",
        "UPDATE ledger_account SET balance_micros = 1",
        "INSERT INTO ledger_account (wallet_id, kind, balance_micros) SELECT id, 'losses', 5 FROM ledger_wallet",
        "UPDATE ledger_wallet SET currency = 'usd'",
    ],
)
def test_the_database_keeps_the_ledger_append_only(buyer, statement):
    with pytest.raises(IntegrityError, match="append-only"):
        sql(statement)


def test_the_database_refuses_to_mix_money_or_overdraw_a_hold(buyer):
    demo = buyer.wallet.accounts.get(kind="available")
    real = Account.objects.create(
        wallet=Wallet.objects.create(party=buyer.party, currency=Currency.USD), kind="available"
    )
    held = Account.objects.create(wallet=buyer.wallet, kind="held")
    for kind, destination, micros, fault in [("release", real, 1, "never mix"), ("hold", held, 1_000_001, "overdraw")]:
        with pytest.raises(IntegrityError, match=fault), transaction.atomic():
            Transfer.objects.create(key="k", kind=kind, source=demo, destination=destination, amount_micros=micros)


def test_demo_credit_exists_only_in_local_mode(buyer, settings, client):
    settings.LOCAL_MODE = False
    real = ledger.wallet_of(buyer.party)
    for wallet in (real, buyer.wallet):
        with pytest.raises(Refusal, match="only in local mode"):
            ledger.grant_demo_credit(wallet=wallet, amount_micros=1, reference="again")
    client.post("/accounts/signup/", {"email": "new@example.com", "password1": "a long passphrase"})
    assert ("_auth_user_id" in client.session, Transfer.objects.count()) == (True, 1)
    assert queries.balance(real).available_micros == 0


@pytest.mark.parametrize(("first", "second"), [(0, 100), (100, 0), (40, 60)])
def test_a_hold_is_settled_once(buyer, first, second):
    for reference in ("a", "b"):
        ledger.hold(wallet=buyer.wallet, amount_micros=100, reference=reference)
    for _ in range(2):
        ledger.settle(wallet=buyer.wallet, reference="a", charged_micros=first)
    with suppress(Conflict):
        ledger.settle(wallet=buyer.wallet, reference="a", charged_micros=second)
    assert queries.balance(buyer.wallet) == queries.Balance(1_000_000 - 100 - first, 100)


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        ("UPDATE runs_call SET charged_micros = 1", "and its calls 1"),
        ("UPDATE runs_run SET spent_micros = 1", "the ledger should show"),
        ("SET LOCAL session_replication_role = replica; UPDATE ledger_account SET balance_micros = 1", "not zero"),
        ("SET LOCAL session_replication_role = replica; DELETE FROM runs_run", "does not exist"),
    ],
)
def test_the_audit_finds_damage(buyer, damage, found):
    run = runs.launch(buyer)
    lease, _ = leases.claim(run.pk)
    runs.settle(lease, runs.reserve(lease, 500), 300)
    recording.close_without_running(leases.locked(lease), StopReason.STOPPED, "")
    assert runs.audit() == []
    sql(damage)
    assert found in " ".join(runs.audit())
