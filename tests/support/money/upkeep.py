"""Time, the sweepers, and the reckoning in which the store must agree with Stripe's own books."""

from collections import Counter
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from marketplace.books import audit
from marketplace.payments import reconciler
from marketplace.payments.models import Event, Refund
from marketplace.payouts import following
from marketplace.payouts.models import Payout, Reversal
from marketplace.runs import services
from tests.support.money.running import row_of
from tests.support.money.world import CENT, Idle, operation

LONGEST_EPISODE = timedelta(days=20)  # the database's clock stays behind, and the model knows no limit beyond this
MOST_ROUNDS = 15


@operation(2)
def wait(world):
    if world.ahead > LONGEST_EPISODE:
        raise Idle
    world.wait(minutes=world.pick([5, 5, 70, 70, 25 * 60]))


@operation(2)
def expire_keys(world):
    world.stripe.expire_keys()
    world.tally.faults["expired keys"] += 1


@operation(2)
def reconcile(world):
    world.wait(minutes=5)
    with world.bad_network():
        reconciler.reconcile(now=timezone.now())


@operation(4)
def sweep_payouts(world):
    world.pick(purse for purse, totals in world.totals.items() if totals["payouts asked for"])
    world.wait(minutes=5)
    with world.bad_network():
        following.sweep(now=timezone.now())


def _is_under_way():
    return (
        Event.objects.exclude(due_at=None).exists()
        or Refund.objects.filter(state="requested").exists()
        or any(errands.objects.filter(state="pending").exists() for errands in (Payout, Reversal))
    )


@operation(1)
def audit_midway(world):
    if world.chance(0.6):  # it takes as long as thirty other operations
        raise Idle
    catch_up_and_audit(world)


def catch_up_and_audit(world):
    """With a sound network and no webhook at all, the sweepers must bring the store level with Stripe."""
    for _ in range(MOST_ROUNDS):
        world.wait(minutes=70)
        reconciler.reconcile(now=timezone.now())
        following.reconcile(now=timezone.now())
        following.sweep(now=timezone.now())
        if not _is_under_way():
            break
        world.stripe.expire_keys()  # or a 500 would be replayed for a day
    else:
        raise AssertionError("the sweepers never finished")
    world.check()
    at_stripe = _at_stripe(world)
    for purse in world.wallets:
        for account in ("available", "earnings"):
            ours, theirs = world.booked[purse, account], at_stripe[purse, account]
            assert ours == theirs, f"Stripe has changed {account} by {theirs}, and the store has booked {ours}"
        assert world.balances[purse, "paying_out"] == 0, "money is still on its way out"
    _one_job_pays_one_fee(world.model)
    faults = [*audit.faults(), *audit.faults_at_stripe()]
    assert not faults, faults
    world.tally.outcomes["full audit"] += 1


def _at_stripe(world):
    """From its balance transactions, which the store never reads."""
    payers = {payment_id: purse for purse, payment_id in world.payments()}
    payees = {account_id: purse for purse, account_id in world.accounts.items()}
    whose = {each["id"]: (payees[each["destination"]], "earnings") for each in world.stripe.all("transfer")}
    for kind in ("charge", "refund", "dispute"):
        whose |= {each["id"]: (payers[each["payment_intent"]], "available") for each in world.stripe.all(kind)}
    moved = Counter()
    for each in world.stripe.all("balance_transaction"):
        moved[whose[each["source"]]] += each["amount"] * CENT
    return moved


def _one_job_pays_one_fee(model):
    for job in model.jobs:
        if job.continues:
            sales = (sale for sale in model.sales if sale.job in job.line)
            fees = sum(sale.micros for sale in sales if sale.state != "refunded" and not sale.is_wage)
            assert fees <= job.line[0].price[1], "a continuation paid a second fee"


def wind_up(world):
    for job in world.model.jobs:
        if not (job.reason or job.employer):
            services.stop(run=row_of(job))
    catch_up_and_audit(world)
    holds = [world.balances[purse, account] for purse in world.wallets for account in ("held", "pledged")]
    assert not any(holds), "a hold outlived its run"
    connection.check_constraints()  # the deferred ones, since an episode never commits
