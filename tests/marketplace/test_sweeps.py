"""No periodic sweep lets one bad row hold up the rows behind it."""

import smtplib
from types import SimpleNamespace
from unittest import mock

import pytest
from django.core import mail
from django.db import OperationalError, connection
from django.utils import timezone

from marketplace import sweeps
from marketplace.bounties import closing, rules
from marketplace.contests import services as contests
from marketplace.earnings import services as earnings
from marketplace.evidence import prices
from marketplace.gateway import passes
from marketplace.ledger import services as ledger
from marketplace.moderation import letters
from marketplace.payments import notices
from marketplace.payments.models import LowBalanceNotice
from marketplace.payouts import following, reversals
from marketplace.receipts import services as receipts
from marketplace.runs import family, hiring, services, steering, waiting
from marketplace.runs.models import Run
from marketplace.search import embedder, meanings
from tests.support import bounties
from tests.support.deals import EMPLOYER, ended, has, hire, offer_a_job, order, priced
from tests.support.earning import earned, later, onboarded, paid_out
from tests.support.runs import launch

DOLLAR = 1_000_000


@pytest.fixture
def goes_on(monkeypatch, caplog):
    """Whether a sweep tries as many rows as are due, and logs each, when the work on every one of them fails."""

    def check(sweep, module, work, *, due=2):
        caplog.clear()
        with monkeypatch.context() as patch:
            patch.setattr(module, work, failing := mock.Mock(side_effect=ZeroDivisionError))
            sweep()
        return failing.call_count == sum(bool(record.exc_info) for record in caplog.records) == due

    return check


def test_a_transfer_that_cannot_be_checked_leaves_the_next_to_be_booked(person, stripe):
    creators = [person(), person()]
    for creator in creators:
        earned(creator, 5 * DOLLAR), onboarded(creator, stripe)
        stripe.reverse(paid_out(creator, 5 * DOLLAR).stripe_id, DOLLAR)
    with mock.patch.object(reversals, "_book", wraps=reversals._book, side_effect=[ZeroDivisionError, mock.DEFAULT]):
        following.reconcile(now=timezone.now())
    assert [has(each, "earnings") for each in creators] == [0, DOLLAR]
    following.reconcile(now=timezone.now())
    assert [has(each, "earnings") for each in creators] == [DOLLAR, DOLLAR]


def test_debts_and_earnings(goes_on, person, stripe, monkeypatch):
    monkeypatch.setattr(passes, "MOST_FAILURES", 1)
    for creator in person(), person():
        sale, _ = earned(creator, 5 * DOLLAR), onboarded(creator, stripe)
        paid_out(creator, 5 * DOLLAR), earnings.refund(sale)
        LowBalanceNotice.objects.create(wallet=ledger.wallet_of(creator.party), threshold_micros=100 * DOLLAR)
    assert goes_on(lambda: following.sweep(now=timezone.now()), reversals, "begin")
    earned(creator, 1, matured=False), earned(creator, 1, matured=False)
    assert goes_on(lambda: earnings.mature(now=later(days=8)), earnings, "_mature")
    assert goes_on(notices.send_due, notices, "_tell")


def test_bounties(goes_on, buyer, person):
    creator = person()
    listing = bounties.team_of(creator)
    for _ in range(2):
        bounties.enter(creator, bounties.post(buyer, hours=1), listing=listing)
    rules.add(user=creator, listing=listing, cap_micros=1_000, monthly_budget_micros=1_000)
    assert goes_on(lambda: rules.fire_due(now=timezone.now()), rules, "_fire")
    assert goes_on(lambda: closing.sweep(now=later(hours=2)), closing, "_decide")
    assert goes_on(lambda: closing.sweep(now=later(hours=2)), services, "stop")


def test_ended_runs(goes_on, buyer, person):
    for _ in range(2):
        run = ended(order(buyer, priced(person(), "per_run")))
        contests.contest(user=buyer, run=run, reason="It does not work.", now=timezone.now())
    assert goes_on(receipts.sign_ended_runs, receipts, "receipt_of")
    assert goes_on(lambda: prices.refresh(now=timezone.now()), prices, "_reckon")
    assert goes_on(contests.hold_back_later_sales, contests.Claim, "of")


def test_live_runs(goes_on, buyer, person):
    employer, helper = priced(person(), "free", 0, template=EMPLOYER), priced(person(), "free", 0)
    for _ in range(2):
        steering.pause(run=launch(buyer))
        hire(stopping := order(buyer, employer, 200_000), helper)
        Run.objects.filter(pk=stopping.pk).update(stop_requested=True)
        offer_a_job(forgotten := order(buyer, employer, 200_000), helper)
        Run.objects.filter(pk=forgotten.pk).update(waiting_until=later(hours=1))
    buyer.runs.exclude(paused_until=None).update(waiting_until=later(days=-1))
    assert goes_on(waiting.end_overdue_waits, waiting, "_end_wait")
    with mock.patch.object(family, "tend"):
        assert goes_on(hiring.sweep, hiring, "engage")
    with mock.patch.object(hiring, "engage"):
        assert goes_on(hiring.sweep, family, "tend")


def test_listings_to_embed(goes_on, monkeypatch):
    monkeypatch.setattr(embedder, "if_ready", lambda **_: SimpleNamespace(name="an embedder"))
    monkeypatch.setattr(meanings, "MAX_EMBEDDED_AT_ONCE", 2)
    monkeypatch.setattr(meanings, "CATCH_UP_S", 60)
    assert goes_on(meanings.catch_up, meanings, "_embed")


@pytest.mark.parametrize(("error", "tried"), [(smtplib.SMTPRecipientsRefused({}), 2), (ConnectionRefusedError, 1)])
def test_letters_wait_for_a_dead_server_but_not_for_a_refused_address(buyer, error, tried):
    for _ in range(2):
        letters.post(buyer, "A subject", "News.", path="/")
    with mock.patch.object(mail.EmailMessage, "send", side_effect=error) as send:
        letters.send_due()
    assert send.call_count == tried


def test_a_lost_database_ends_the_pass():
    lost = mock.patch.object(connection, "is_usable", return_value=False)
    with lost, pytest.raises(OperationalError), sweeps.apart("a row"):
        raise OperationalError
