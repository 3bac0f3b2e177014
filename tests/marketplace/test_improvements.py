"""Improving a draft from the studio, with the real engine and scorer on a scripted model."""

import pytest

from agents_runtime.testing.model_server import Answer
from marketplace.catalog.models import Listing
from marketplace.improvements import services
from marketplace.improvements.models import Improvement
from marketplace.ledger import queries as ledger
from marketplace.measurements import queries as measurements
from marketplace.refusals import Conflict
from marketplace.studio import drafts
from tests.support.improvements import advanced, improvement_of, sums
from tests.support.improving import TEAM, TRICK, coached
from tests.support.listings import published
from tests.support.runs import audit


def test_a_creator_improves_a_fork_and_gets_a_draft_that_nothing_published(buyer, person, model):
    origin = published(person(), f"{TEAM}summary: Adds.\nlicence: MIT\n")
    draft = drafts.create(owner=buyer, text=TEAM, forked_from=origin, royalty_owed_bps=500)
    address, model.script = f"/studio/drafts/{draft.pk}/improve", coached()
    asked = {"revision": 1, "suite": sums().slug, "cases": 24, "generations": 2, "proposals": 1}
    assert "$0.15</strong>" in buyer.browser.get(address, asked).text
    assert "must be at least $0.15" in buyer.browser.post(address, asked | {"cap": "0.10"}).text
    assert "another tab" in buyer.browser.post(address, asked | {"cap": "0.15", "revision": 0}).text
    page, again = (buyer.browser.post(address, asked | {"cap": "0.20"}).url for _ in range(2))
    assert (page, "Measuring the original" in buyer.browser.get(page).text) == (again, True)
    assert "only once a better version" in buyer.browser.post(f"{page}/draft", follow=True).text

    drafts.delete(draft=draft)
    improvement = advanced(Improvement.objects.get())
    shown = buyer.browser.get(page)
    assert (improvement.state, improvement.verdict) == ("finished", "gain")
    assert [point.passed for point in shown.context["curve"].points] == [0, 2]
    assert "6 gained and 0 lost" in shown.text
    assert [line.text.strip() for line in shown.context["difference"].lines if line.kind == "added"] == [TRICK]
    assert 0 < shown.context["spent_micros"] == 1_000_000 - ledger.balance(buyer.wallet).available_micros
    assert not any("7319" in request.text for request in model.requests)

    assert len({buyer.browser.post(f"{page}/draft").url for _ in range(2)}) == 1
    better = buyer.drafts.get()
    assert (better.text, better.forked_from, better.royalty_owed_bps) == (f"{TEAM}      {TRICK}\n", origin, 500)
    assert not Listing.objects.filter(owner=buyer, is_scratch=False).exists()
    assert (list(measurements.scores()), audit()) == ([], [])


def test_a_stopped_search_keeps_its_results_and_can_go_straight_to_the_verdict(buyer, model):
    model.script = coached(helps=lambda number: number == lucky)
    improvement = improvement_of(buyer)
    lucky = int(improvement.record.split.tuning[0][1:])
    improvement = advanced(improvement, tasks=3)
    assert improvement.record.has_winner
    page, calls = f"/studio/improvements/{improvement.pk}", len(model.requests)
    buyer.browser.post(f"{page}/stop")
    assert (advanced(improvement).state, len(model.requests)) == ("stopped", calls)
    assert "Confirm the best so far" in buyer.browser.get(page).text

    buyer.browser.post(f"{page}/resume", {"confirm": ""})
    assert (advanced(improvement).verdict, len(model.requests)) == ("no_real_gain", calls + 12)
    assert "Open as a draft anyway" in buyer.browser.get(page).text


def test_an_outage_in_the_coachs_run_stops_the_search_and_uses_up_no_proposal(buyer, model):
    model.script = lambda asked: Answer(status=403) if "A team failed" in asked.text else coached()(asked)
    improvement = advanced(improvement_of(buyer))
    assert (improvement.state, improvement.detail[:28]) == ("stopped", "The coach's run ended early.")
    model.script = coached()
    services.resume(improvement=improvement)
    assert [trial.fate for trial in advanced(improvement, tasks=2).record.trials] == ["kept", "kept"]


def test_an_empty_wallet_stops_a_search_and_says_so(person, model):
    improvement = advanced(improvement_of(person(micros=5_000)))
    assert (improvement.state, "The wallet does not cover" in improvement.detail) == ("stopped", True)


def test_an_account_has_two_searches_going_at_most(buyer, model):
    for number in range(2):
        improvement_of(buyer, f"{TEAM}# {number}\n")
    with pytest.raises(Conflict, match="2 improvements going"):
        improvement_of(buyer)
