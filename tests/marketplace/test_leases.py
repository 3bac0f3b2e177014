from datetime import timedelta

import pytest
from django.db.models.functions import Now

from agents_runtime.core.journal import JournalLost
from marketplace.ledger.queries import Balance, balance
from marketplace.runs import leases, services
from marketplace.runs.models import Call, Run
from tests.support import runs


def a_minute_passes():
    Run.objects.update(queued_at=Now() - timedelta(minutes=1))
    Run.objects.exclude(lease_expires_at=None).update(lease_expires_at=Now() - timedelta(seconds=1))


def test_a_repeated_delivery_claims_nothing(buyer):
    run = runs.launch(buyer)
    assert leases.claim(run.pk)
    assert leases.claim(run.pk) is None


def test_a_stalled_worker_can_write_and_renew_nothing(buyer):
    run = runs.launch(buyer)
    stalled, _ = leases.claim(run.pk)
    a_minute_passes()
    fresh, _ = leases.claim(run.pk)
    with pytest.raises(JournalLost):
        runs.reserve(stalled, 10)
    leases.release(stalled)
    assert leases.check({stalled, fresh}, renew=True) == {fresh: False}


def test_renewing_keeps_a_run_from_other_workers(buyer):
    lease, _ = leases.claim(runs.launch(buyer).pk)
    a_minute_passes()
    leases.check({lease}, renew=True)
    assert leases.next_in_line(9) == []


def test_lost_messages_and_lapsed_leases_are_in_line(buyer):
    never_claimed, abandoned, ended = (runs.launch(buyer) for _ in range(3))
    leases.claim(abandoned.pk)
    services.stop(run=ended)
    a_minute_passes()
    assert dict(leases.next_in_line(9)) == {never_claimed.pk: buyer.pk, abandoned.pk: buyer.pk}


def test_one_owners_crowd_does_not_keep_another_from_the_front_of_the_line(buyer, person):
    for _ in range(3):
        runs.launch(buyer)
    a_minute_passes()
    runs.launch(latecomer := person())
    assert [owner for _, owner in leases.next_in_line(2)] == [buyer.pk, latecomer.pk]


def test_a_run_that_keeps_killing_workers_ends_at_the_platforms_cost(buyer):
    run = runs.launch(buyer)
    for _ in range(leases.MAX_LAPSED_LEASES + 1):
        runs.reserve(leases.claim(run.pk)[0], 10)
        a_minute_passes()
    assert leases.claim(run.pk) is None
    run.refresh_from_db()
    assert (run.status, run.stop_reason, balance(buyer.wallet)) == ("failed", "platform_fault", Balance(1_000_000, 0))
    assert runs.audit() == []


def test_a_call_is_settled_once(buyer):
    lease, run = leases.claim(runs.launch(buyer).pk)
    call = runs.reserve(lease, 30)
    runs.settle(lease, call, 12)
    with pytest.raises(Call.DoesNotExist):
        runs.settle(lease, call, 12)
    run.refresh_from_db()
    assert run.spent_micros == 12


def test_stop_is_left_to_the_worker_that_holds_the_run(buyer):
    lease, run = leases.claim(runs.launch(buyer).pk)
    services.stop(run=run)
    assert leases.check({lease}, renew=False) == {lease: True}
