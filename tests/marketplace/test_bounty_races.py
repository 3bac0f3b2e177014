"""Bounties under real concurrent connections. One test holds every race, since emptying the database is slow."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection, transaction
from django.utils import timezone

from marketplace.bounties import closing, posting, rules
from marketplace.bounties.models import Bounty
from marketplace.config.celery import app
from marketplace.earnings.models import Sale
from marketplace.refusals import Conflict
from marketplace.runs import dispatch
from tests.support.bounties import enter, post, team_of
from tests.support.deals import ended, has
from tests.support.racing import at_once, database_is_put_back, on_its_own_connection  # noqa: F401
from tests.support.runs import audit
from tests.support.waiting import PATIENCE_S, until


def decide(bounty, now=None):
    closing.decide(bounty=Bounty.objects.get(pk=bounty.pk), now=now or timezone.now())


def cancel(bounty):
    posting.cancel(bounty=Bounty.objects.get(pk=bounty.pk), now=timezone.now())


def waiting_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0]


def two_winners_are_paid_once(poster, ann, bob):
    bounty = post(poster, 100_000)
    runs = [enter(each, bounty, 1_000).run for each in (ann, bob)]
    at_once(*(lambda run=run: (ended(run), decide(bounty)) for run in runs), partial(decide, bounty))
    bounty.refresh_from_db()
    assert bounty.winner.run == min((run for run in runs if run.verdict == "verified"), key=lambda run: run.ended_at)
    assert Sale.objects.filter(subject=bounty.reference).count() == 1


def an_ending_that_is_slow_to_commit_beats_a_later_one_expiry_and_cancel(poster, ann, bob):
    bounty = post(poster, 100_000)
    slow, quick = enter(ann, bounty), enter(bob, bounty)
    with ThreadPoolExecutor(3) as threads, transaction.atomic():
        ended(slow.run)
        threads.submit(on_its_own_connection, partial(ended, quick.run)).result(PATIENCE_S)
        rivals = partial(decide, bounty), partial(decide, bounty, bounty.deadline), partial(cancel, bounty)
        outcomes = []
        for rival in rivals:
            outcomes.append(threads.submit(on_its_own_connection, rival))
            until(lambda: waiting_for_a_lock() == len(outcomes) or outcomes[-1].done())
    bounty.refresh_from_db()
    assert (bounty.winner, [type(each.result()) for each in outcomes]) == (slow, [type(None), type(None), Conflict])


def either_the_entry_or_the_cancelling_goes_through(poster, ann, _):
    bounty, listing = post(poster, 100_000), team_of(ann)
    outcomes = at_once(partial(enter, ann, bounty, listing=listing), partial(cancel, bounty))
    bounty.refresh_from_db()
    assert (sum(isinstance(each, Conflict) for each in outcomes), bounty.entries.exists()) == (1, bounty.is_open)
    decide(bounty, bounty.deadline)


def two_clicks_post_once_and_two_schedulers_enter_once(poster, ann, _):
    first, second = at_once(*[partial(post, poster, 100_000, idempotency_key="k")] * 2)
    rules.add(user=ann, listing=team_of(ann), cap_micros=100_000, monthly_budget_micros=500_000)
    at_once(*[partial(rules.fire_due, now=timezone.now())] * 2)
    assert (first, first.entries.count(), has(poster, "escrow")) == (second, 1, 100_000)


@pytest.mark.django_db(transaction=True)
def test_whatever_comes_at_once_happens_once(person, monkeypatch):
    sent, people = [], [person() for _ in range(3)]
    monkeypatch.setattr(app, "send_task", lambda name, *_, **__: sent.append(name))
    two_winners_are_paid_once(*people)
    an_ending_that_is_slow_to_commit_beats_a_later_one_expiry_and_cancel(*people)
    either_the_entry_or_the_cancelling_goes_through(*people)
    two_clicks_post_once_and_two_schedulers_enter_once(*people)
    assert (has(people[0]), dispatch.SEAL_PASSED_TASK in sent, audit()) == (700_000, True, [])
