"""An answer, a Stop and the worker, in each order that they can come."""

from datetime import timedelta

import pytest
from django.db.models.functions import Now

from agents_runtime.core.events import Answered, Asked
from marketplace.ledger.queries import Balance, balance
from marketplace.refusals import Conflict
from marketplace.runs import leases, queries, services, waiting
from marketplace.runs.models import Run
from tests.support import runs


@pytest.fixture
def lease(buyer):
    """Of a run that has asked about the colour, and whose worker has yet to park it."""
    held, _ = leases.claim(runs.launch(buyer).pk)
    ask(held, "colour")
    yield held
    assert runs.audit() == []


def ask(lease, step):
    runs.write(lease, Asked(step=step, role="Manager", text=f"Which <b>{step}</b>?"))


def run():
    return Run.objects.get()


def answers():
    return [entry.event for entry in queries.entries(run(), types=["question.answered"])]


def test_a_waiting_run_keeps_its_hold_and_no_worker_takes_it(buyer, lease):
    assert waiting.park(lease)
    Run.objects.update(queued_at=Now() - timedelta(hours=1))
    waiting.end_overdue_waits()
    assert (run().status, run().lease_expires_at, balance(buyer.wallet).held_micros) == ("waiting", None, 100_000)
    assert (leases.next_in_line(9), leases.claim(lease.run_id), leases.check({lease}, renew=True)) == ([], None, {})

    waiting.answer(run=run(), step="colour", text="blue")
    assert (run().status, run().waiting_until) == ("queued", None)
    assert leases.claim(lease.run_id)[1].lapsed_leases == 0


def test_an_answer_that_comes_before_the_run_is_parked_is_left_to_its_worker(lease):
    waiting.answer(run=run(), step="colour", text="blue")
    assert not waiting.park(lease)
    assert (run().status, leases.check({lease}, renew=False)) == ("running", {lease: False})


@pytest.mark.parametrize("parked_first", [True, False])
def test_a_waiting_run_can_be_stopped(buyer, lease, parked_first):
    moves = [lambda: waiting.park(lease), lambda: services.stop(run=run())]
    for move in moves if parked_first else reversed(moves):
        move()
    assert (run().status, run().waiting_until, balance(buyer.wallet)) == ("stopped", None, Balance(1_000_000, 0))
    with pytest.raises(Conflict, match="has ended"):
        waiting.answer(run=run(), step="colour", text="blue")


def test_a_second_answer_neither_replaces_the_first_nor_goes_to_another_question(lease):
    ask(lease, "size")
    waiting.park(lease)
    for _ in range(2):
        waiting.answer(run=run(), step="colour", text="blue")
    with pytest.raises(Conflict, match="already settled"):
        waiting.answer(run=run(), step="colour", text="red")
    assert answers() == [Answered(step="colour", text="blue")]
    assert (run().status, waiting.open_question(run()).step) == ("waiting", "size")


def test_after_a_day_the_team_decides_every_open_question(lease):
    ask(lease, "size")
    waiting.park(lease)
    assert Run.objects.filter(waiting_until__gt=Now() + timedelta(hours=23)).update(waiting_until=Now()) == 1
    waiting.end_overdue_waits()
    assert ([each.text for each in answers()], run().status) == ([None, None], "queued")


def test_the_page_shows_the_question_as_text_and_keeps_a_refused_answer(buyer, lease):
    here = f"/runs/{lease.run_id}"
    assert "Which &lt;b&gt;colour" in buyer.browser.get(here).text
    page = buyer.browser.post(f"{here}/answer", {"step": "colour", "text": "x" * 4001})
    assert (page.status_code, "Shorten it" in page.text, "x" * 4001 in page.text) == (400, True, True)
    buyer.browser.post(f"{here}/answer", {"step": "colour", "text": "half a thou", "decide": ""})
    assert answers() == [Answered(step="colour", text=None)]
    page = buyer.browser.post(f"{here}/answer", {"step": "colour", "text": "too late"})
    assert (page.status_code, "too late" in page.text) == (409, True)
