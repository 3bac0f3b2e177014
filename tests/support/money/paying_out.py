"""Earnings, payouts and their reversals, and contests."""

from contextlib import suppress

import pytest
from django.utils import timezone

from marketplace.contests import services as contests
from marketplace.contests.models import Contest
from marketplace.earnings import services as earnings
from marketplace.earnings.models import Policy
from marketplace.fake_stripe.books import Rejection
from marketplace.payouts import onboarding, queries, services
from marketplace.refusals import Conflict, ShortWallet
from tests.support.money.running import row_of
from tests.support.money.world import CENT, USD, Idle, operation


def connect(world, person):
    onboarding.link(user=person, refresh_url="http://store.test/again", return_url="http://store.test/back")
    account_id = queries.account_of(world.wallets[person.party_id]).stripe_id
    assert world.accounts.setdefault(person.party_id, account_id) == account_id, "a creator has two accounts"
    world.stripe.onboard(account_id)


def set_terms(world, share_bps, holding_days):
    Policy.objects.update_or_create(defaults={"creator_share_bps": share_bps, "holding_days": holding_days})
    world.model.share_bps, world.model.holding_days = share_bps, holding_days


@operation(1)
def change_terms(world):
    set_terms(world, world.pick([8_000, 8_000, 6_667, 9_999, 10_000, 1]), world.pick([0, 0, 1]))


@operation(8)
def mature(world):
    world.pick(sale for sale in world.model.sales if sale.state == "waiting")
    now = timezone.now()
    contests.hold_back_later_sales()
    world.twice(lambda: earnings.mature(now=now))
    world.model.mature(now, in_debt=[purse for purse in world.wallets if world.balances[purse, "available"] < 0])


@operation(1, Conflict)
def onboard(world):
    with world.bad_network():
        connect(world, world.pick(world.people))


def _earners(world, least):
    return [person for person in world.people if world.balances[person.party_id, "earnings"] >= least]


@operation(9, ShortWallet, Conflict)
def pay_out(world):
    person, nonce = world.pick(_earners(world, USD)), world.key()
    micros = world.amount(
        world.balances[person.party_id, "earnings"] // world.pick([1, 3, 3]), least=USD, unit=CENT
    ) + CENT * world.chance(0.1)
    balance = world.stripe.balance()
    if is_low := world.chance(0.15):
        world.stripe.set_balance(micros - CENT)
    try:
        with world.bad_network(0.6), world.spending(person.party_id, micros, "earnings"):
            world.twice(lambda: services.pay_out(user=person, amount_micros=micros, nonce=nonce, now=timezone.now()))
    finally:
        if is_low:
            world.stripe.set_balance(balance)
    world.totals[person.party_id]["payouts asked for"] += micros
    world.tally.faults["low balance"] += is_low


@operation(1, ShortWallet)
def keep_earnings(world):
    person, nonce = world.pick(_earners(world, 1)), world.key()
    micros = world.amount(world.balances[person.party_id, "earnings"] + 1)
    with world.spending(person.party_id, micros, "earnings"):
        world.twice(lambda: services.keep(user=person, amount_micros=micros, nonce=nonce))
    world.model.move(person.party_id, micros, "earnings", "available")


@operation(2, ShortWallet)
def repay_earnings(world):
    person = world.pick(each for each in world.people if world.balances[each.party_id, "earnings"] < 0)
    micros, nonce = world.amount(-world.balances[person.party_id, "earnings"]), world.key()
    with world.spending(person.party_id, micros):
        world.twice(lambda: services.repay(user=person, amount_micros=micros, nonce=nonce))
    world.model.move(person.party_id, micros, "available", "earnings")


@operation(1)
def creator_empties_their_account(world):
    world.stripe.set_balance(0, world.pick(each for each in world.accounts.values() if world.stripe.balance(each)))
    world.tally.faults["creator's balance is gone"] += 1


@operation(1)
def reverse_in_dashboard(world):
    transfer = world.pick(world.stripe.all("transfer"))
    with suppress(Rejection):
        world.stripe.reverse(transfer["id"], world.amount(transfer["amount"] * CENT, least=CENT, unit=CENT))
        return
    raise Idle


@operation(3, Conflict)
def contest(world):
    ended = [job for job in world.model.jobs if job.reason]
    sides = [(job, "buyer", job.user) for job in ended if not job.employer and (job.paid or job.is_bought)]
    matured = {sale.job.root for sale in world.model.sales if sale.job and sale.state == "matured"}
    sides += [side for side in sides if side[0] in matured] * 3
    sides += [(job, "guarantor", job.team.owner) for job in ended if job.covered] * 3
    sides += [(sale.won_by, "poster", world.owners[sale.purse]) for sale in world.model.sales if sale.won_by] * 3
    job, side, user = world.pick(each for each in sides if each[1] not in each[0].contests)
    job.contests[side] = contests.contest(
        user=user, run=row_of(job), side=Contest.Side(side), reason="It is wrong.", now=timezone.now()
    )


@operation(5)
def decide_a_contest(world):
    job, side, made = world.pick((job, *each) for job in world.model.jobs for each in job.contests.items() if each[1])
    decision = {"operator": world.cast.operator, "contest": made, "reason": "From the receipt."}
    how, with_charges = world.pick(["withdraw", "reject", *["uphold"] * 4]), world.chance(0.5)
    with_charges = with_charges or not any((job, side) in sale.claimants for sale in world.model.sales)
    if how == "withdraw":
        contests.withdraw(contest=made)
    elif how == "reject":
        contests.reject(**decision)
    else:
        contests.uphold(**decision, with_charges=with_charges)
        world.model.refund(job, side, with_charges=with_charges)
        world.tally.outcomes[f"{side}'s contest upheld"] += 1
    job.contests[side] = None
    if world.chance(0.3):
        with pytest.raises(Conflict, match="already"):
            contests.uphold(**decision, with_charges=True)
