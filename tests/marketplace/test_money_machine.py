"""A short run of the money state machine, and the proof that it can fail. `benchmarks.money` is the long run."""

import itertools

import pytest

from tests.support.money import machine
from tests.support.money.bugs import BUGS
from tests.support.money.cast import Cast
from tests.support.money.world import OPERATIONS, Tally
from tests.support.stripe import Fault

MOST_STEPS = 300  # towards one goal

# Each goal is an operation, a fault or a transfer. Its operations go round until it has happened.
PAYING_IN = {
    "cancel_top_up": "start_top_up cancel_top_up",
    "unpaid, then paid": "start_top_up pay_checkout bank_settles_a_debit",
    **{fault.replace("_", " "): "onboard" for fault in Fault},
    "failed refund": "ask_for_refund bank_answers_a_refund",
    "partial refund": "refund_in_dashboard",
    "bank_decides_a_dispute": "dispute bank_decides_a_dispute",
    "reordered event": "deliver_an_event",
    "repeated event": "repeat_an_event",
    "second event for one change": "repeat_an_event",
    "lost event": "lose_an_event",
    "forged or stale event": "forge_an_event",
    "write_off_debt": "dispute refund_in_dashboard reconcile write_off_debt",
    "move_demo_credit": "grant_demo_credit move_demo_credit",
    "audit_midway": "wait audit_midway",
}
EARNING = {
    "hire_a_team": "launch hire_a_team",
    "answer_for_a_wage": "launch offer_a_wage answer_for_a_wage",
    "try_to_pass_the_cap": "try_to_pass_the_cap",
    "buy_a_delivery": "launch call_the_model stop_run buy_a_delivery",
    "continue_run": "launch stop_run continue_run",
    "low balance": "launch end_run mature pay_out pay_out",
    "reverse_in_dashboard": "launch end_run mature pay_out expire_keys sweep_payouts reverse_in_dashboard",
    "creator_empties_their_account": "launch end_run mature pay_out creator_empties_their_account",
    "repay_earnings": "launch end_run mature keep_earnings contest decide_a_contest repay_earnings",
    "transfer: reward": "post_bounty enter_bounty enter_by_a_rule end_run end_run sweep_bounties",
    "call_off_bounty": "post_bounty call_off_bounty",
}


@pytest.fixture
def store(stripe, stripe_server):
    return Cast(), stripe_server, Tally()


def going_round(operations):
    return itertools.islice(itertools.cycle(operations.split()), MOST_STEPS)


def swallowed(caplog):
    """A sweeper logs what one row raised, and goes on."""
    return [record.getMessage() for record in caplog.records if record.exc_info]


def test_money_adds_up_under_generated_operations_and_faults(store, caplog):
    machine.explore(*store, with_seed=1, episodes=2, steps=80)
    assert store[-1].total >= 40
    assert swallowed(caplog) == []


def test_every_operation_and_fault_takes_effect(store, caplog):
    tally = store[-1]

    def has_happened(goal):
        return tally.done[goal] or tally.faults[goal] or tally.outcomes[goal]

    def steps(goals):
        for goal, operations in goals.items():
            yield from itertools.takewhile(lambda _, goal=goal: not has_happened(goal), going_round(operations))
            assert has_happened(goal), goal

    machine.walk(*store, steps(PAYING_IN), is_local=True)
    machine.walk(*store, itertools.chain(steps(EARNING), steps({name: name for name in OPERATIONS})))
    assert swallowed(caplog) == []


def test_each_planted_bug_is_found(store):
    for bug in BUGS.values():
        with bug.plant(), pytest.raises(AssertionError, match=bug.found_as):
            machine.walk(*store, going_round(bug.operations))
