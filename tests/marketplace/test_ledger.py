from contextlib import suppress

import pytest
from django.db import IntegrityError, connection, transaction

from agents_runtime.core.outcome import StopReason
from marketplace.ledger import queries
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Account, Currency, Transfer, Wallet
from marketplace.refusals import Conflict, Refusal
from marketplace.runs import leases, recording
from tests.support import runs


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
