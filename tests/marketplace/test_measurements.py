"""Batches, worked through by the real engine, sandbox and scorer on a scripted model."""

import json

import pytest
from asgiref.sync import async_to_sync
from django.db import IntegrityError, transaction
from django.utils import timezone

from agents_runtime.core.memory import Note
from agents_runtime.evals import reading
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.marks import Mark
from agents_runtime.template import parse_team
from agents_runtime.testing.model_server import Answer
from marketplace.catalog.models import Listing
from marketplace.catalog.services import save_private_team
from marketplace.evidence import queries as evidence
from marketplace.ledger import queries as ledger
from marketplace.measurements import batches, driving, launching, queries, results, scoring, suites
from marketplace.measurements.models import Attempt, Batch, Measurement, SuiteText
from marketplace.memories import store as memories
from marketplace.moderation import sanctions
from marketplace.personal_data import deletion
from marketplace.ratings import queries as ratings
from marketplace.refusals import Conflict, Forbidden, NoModel, Refusal
from marketplace.runs import queries as runs
from marketplace.runs import services, steering, waiting
from marketplace.skills import services as skills
from marketplace.skills.models import SkillVersion
from marketplace.tariffs.models import Tariff
from tests.support.listings import published
from tests.support.measuring import carry_runs, measured, score_attempts, stored_suite, worked
from tests.support.memory import on_this_thread
from tests.support.operators import made_operator
from tests.support.runs import audit
from tests.support.skills import maker, skill
from tests.support.suites import TEAM, solving

SAYER = """
format: 1
name: sayer
summary: Answers.
roles: {sayer: {instructions: You answer.}}
steps:
  - {id: said, role: sayer, ask: "{{ goal }}"}
"""
REFUSED = Answer(status=403)


def suite_of(*cases, owner=None, cap="0.05"):
    """Scored without a sandbox. The answer to each case is 7."""
    cases = [{"id": f"c{at}", "goal": f"Goal {at}", "answer": {"expect": "7"}, **case} for at, case in enumerate(cases)]
    text = json.dumps({"name": "sums", "case_cap": cap, "cases": [{k: v for k, v in c.items() if v} for c in cases]})
    suite = reading.parse_suite(f"# YAML\n{text}".encode(), source="sums.yaml")
    return suites.add_own(owner=owner, suite=suite) if owner else suites.add_for_the_store(suite)


def started(user, suite, template=SAYER, *, version=None, cap_micros=500_000, **more):
    """The baselines already have their results."""
    for name in queries.BASELINES:
        measured(name, suite, 0, model=more.get("model"))
    version = version or save_private_team(owner=user, template=template)
    return batches.start(user=user, version=version, suite=suite, cap_micros=cap_micros, **more)


def marks(batch):
    return [each.mark for each in queries.results_in(batch)]


def test_a_version_is_scored_beside_both_baselines_once(buyer, person, model):
    suite, version = stored_suite((2, 3)), published(buyer, TEAM + "summary: Writes a function.\n")
    model.script = solving(2)
    batch = batches.start(user=buyer, version=version, suite=suite, cap_micros=500_000)
    assert batches.start(user=buyer, version=version, suite=suite, cap_micros=500_000) == batch  # a double click
    measured("retry", suite, 2)  # as if by another batch, meanwhile
    assert (worked(batch).state, marks(batch)) == ("finished", [Mark.PASSED, Mark.WRONG_RESULT])

    score = queries.published_scores().get(version=version)
    beside = [(each.version.listing.name, each.passed) for each in queries.baselines_of(score)]
    assert (score.passed, score.total, beside, len(model.requests)) == (1, 2, [("solo", 1), ("retry", 2)], 4)
    assert ledger.balance(buyer.wallet).available_micros == 1_000_000 - queries.spend(batch).spent_micros < 1_000_000
    with pytest.raises(Conflict, match="only once"):
        batches.start(user=buyer, version=version, suite=suite, cap_micros=500_000)
    assert list(batches.quote(version=published(person(), SAYER), suite=suite).missing.values()) == [2, 0, 0]
    assert (evidence.typical(version), list(runs.launched_by(buyer)), audit()) == (None, [], [])
    assert ratings.version_run_by(buyer, Listing.objects.get(slug="solo")) is None


def test_the_database_keeps_suites_and_results_as_they_are_and_the_audit_sees_a_forged_score():
    score = measured("solo", stored_suite(), 1)
    results.record(score.attempts.last(), Result(case="Own/4", mark=Mark.PASSED))
    assert (queries.summary(score).passed, audit()) == (1, [])
    for change in (lambda: Attempt.objects.update(stored_result={}), lambda: SuiteText.objects.update(json="{}")):
        with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
            change()
    Measurement.objects.update(passed=3)
    assert "shows (3, 3, 3000)" in audit()[0]


def test_a_batch_stops_short_of_its_cap_and_goes_on_under_a_larger_one(buyer, model):
    model.script = lambda request: "7"
    batch = started(buyer, suite_of({}, {}, {}), cap_micros=50_000)
    assert (worked(batch).state, batch.why, marks(batch)) == ("stopped", "cap", [Mark.PASSED])
    with pytest.raises(Refusal, match="at least"):
        batches.resume(batch=batch)
    batches.resume(batch=batch, cap_micros=60_000)
    driving.sweep()
    assert queries.spend(batch).held_micros == 50_000  # a second case would not fit beside it
    assert (worked(batch).state, len(marks(batch)), len(model.requests), audit()) == ("finished", 3, 3, [])


def test_an_empty_wallet_stops_a_batch(person, model):
    model.script = lambda request: "7"
    batch = worked(started(person(50_000), suite_of({}, {})))
    assert (batch.state, batch.why, len(marks(batch))) == ("stopped", "wallet", 1)
    assert batch.detail == "The wallet does not cover the $0.05 that the next case sets aside."


def test_stop_lets_the_runs_under_way_finish_and_nobody_can_touch_them(buyer, model, monkeypatch):
    monkeypatch.setattr(driving, "MAX_AT_ONCE", 1)
    model.script = lambda request: "8"
    asking = SAYER.replace("steps:\n", "steps:\n  - {id: go, role: sayer, question: Go on, kind: approve}\n")
    batch = started(buyer, suite_of({}, {}), asking)
    driving.sweep()
    batches.stop(batch=batch)
    run = batch.runs.get()
    for meddle in (
        lambda: services.stop(run=run),
        lambda: steering.pause(run=run),
        lambda: steering.steer(run=run, text="Say 7."),
        lambda: waiting.answer(run=run, step="go", text="yes"),
        lambda: services.continue_run(run=run, cap_micros=50_000),
    ):
        with pytest.raises(Conflict, match="can only be watched"):
            meddle()
    assert buyer.api.post(f"/api/v1/runs/{run.pk}/stop").status_code == 409
    assert deletion.obstacles(buyer)[-1].startswith("You have a measurement under way")
    assert (worked(batch).state, batch.why, marks(batch)) == ("stopped", "asked", [Mark.WRONG_RESULT])
    assert queries.results_in(batch)[0].interventions == 1
    batches.resume(batch=batch)
    assert (worked(batch).state, len(model.requests)) == ("finished", 2)


def test_an_outage_is_no_score_and_draws_no_finished_reply_again(buyer, model):
    model.script = lambda request: REFUSED if "Again" in request.last else "8"
    batch = worked(started(buyer, suite_of({}), SAYER + '  - {id: more, role: sayer, ask: "Again: {{ said }}"}\n'))
    assert (batch.state, batch.why, marks(batch), batch.runs.count()) == ("stopped", "setbacks", [], 3)
    assert batch.detail == "c0 was tried 3 times. Its run ended early: provider refused."
    model.script = lambda request: "7"
    batches.resume(batch=batch)
    assert (worked(batch).state, marks(batch)) == ("finished", [Mark.PASSED])
    assert ["Again: 8" in each.last for each in model.requests] == [False, True, True, True, True]
    first, *_, last = launching.chain(queries.own_attempts(batch).get().run)
    assert last.cap_micros == 50_000 - first.spent_micros < 50_000
    assert (queries.results_in(batch)[0].spent_micros, audit()) == (queries.spend(batch).spent_micros, [])


def test_a_case_whose_scorer_died_is_scored_once_its_claim_lapses(buyer, model):
    model.script = lambda request: "7"
    batch = started(buyer, suite_of({}))
    driving.sweep()
    carry_runs()
    attempt = queries.own_attempts(batch)
    assert scoring._claim(attempt.get().pk)
    assert (score_attempts(), worked(batch).state) == (0, "running")
    attempt.update(busy_until=timezone.now().replace(year=2000))
    assert (worked(batch).state, marks(batch), len(model.requests)) == ("finished", [Mark.PASSED], 1)


def test_two_batches_share_a_baseline_and_one_outlives_the_others_account(buyer, person, model):
    suite, other = suite_of({}), person()
    measured("retry", suite, 0)
    model.script = lambda request: REFUSED if "engineer" in request.text else "7"
    first, second = (
        batches.start(user=each, version=save_private_team(owner=each, template=SAYER), suite=suite, cap_micros=10**5)
        for each in (other, buyer)
    )
    driving.advance(first.pk)
    driving.advance(second.pk)
    assert (first.runs.count(), second.runs.count()) == (2, 1)
    batches.stop(batch=second)
    assert worked(first).why == "setbacks"
    deletion.delete(user=other)
    model.script = lambda request: "7"
    batches.resume(batch=second)
    assert (worked(second).state, audit()) == ("finished", [])
    assert second.baselines.get(version__listing__name="solo").attempts.get().run.continues is None


def test_a_series_carries_memory_in_order_and_no_case_has_its_owners(buyer, model, monkeypatch):
    steps = '  - {id: known, recall: "Goal"}\n  - {id: said, role: sayer, ask: "{{ goal }} after {{ known }}"}\n'
    steps += '  - {id: noted, remember: "{{ goal }} was seen", name: "{{ goal }}"}\n'
    version = save_private_team(owner=buyer, template=SAYER.partition("  - ")[0] + steps + "memory: {}\n")
    on_this_thread(monkeypatch)
    owners = memories.of_install(owner_id=buyer.pk, listing_id=version.listing_id, run_id=None)
    async_to_sync(owners.keep)(Note("fact", "Goal of the owner's own"))
    model.script = lambda request: "7"
    batch = started(buyer, suite_of({"series": "s"}, {"series": "s"}, {}), version=version)
    driving.sweep()
    assert {run.goal for run in batch.runs.all()} == {"Goal 0", "Goal 2"}
    assert worked(batch).state == "finished"
    asked = {each.last[:6]: each.last for each in model.requests}
    assert [goal for goal, text in asked.items() if "Goal 0 was seen" in text] == ["Goal 1"]
    assert ("owner's own" in str(asked), "owner" in str(asked), buyer.memories.count()) == (False, False, 1)


def test_a_case_starts_with_its_own_skills_and_keeps_what_it_makes_from_the_owner(buyer):
    skills.add(owner_id=buyer.pk, run_id=None, skill=skill("mine"), after=None)
    given = {"name": "triple", "description": "Triples.", "parameters": {"n": "integer"}}
    given |= {"code": "def triple(n):\n    return 3 * n\n", "examples": {"1": "3", "2": "6", "3": "9"}}
    batch = worked(started(buyer, suite_of({"skills": [given]}), maker()))
    held = [json.loads(each)["name"] for each in queries.own_attempts(batch).get().room.skills]
    assert (batch.state, held, [each.name for each in SkillVersion.objects.all()]) == (
        "finished",
        ["triple", "double"],
        ["mine"],
    )


def test_a_rubric_is_judged_by_a_run_under_the_batchs_cap(buyer, model):
    def script(request):
        if "Text A" not in request.last:
            return "Fine words."
        return json.dumps({"reason": "Better.", "better": "A" if "A:\n> Fine" in request.last else "B"})

    suite = suite_of({"answer": None, "rubric": {"criteria": ["It is kind."], "reference": "Plain.", "cap": "0.02"}})
    with pytest.raises(Refusal, match=r"at least \$0.07"):
        started(buyer, suite, cap_micros=69_999)
    model.script = lambda request: REFUSED if len(model.requests) == 2 else script(request)
    batch = worked(started(buyer, suite, cap_micros=70_000))
    (result,) = queries.results_in(batch)
    assert (result.mark, suite.is_model_judged, batch.runs.filter(is_judging=True).count()) == (Mark.PASSED, True, 2)
    assert 0 < result.judge_spent_micros == queries.spend(batch).spent_micros - result.spent_micros
    assert (runs.runs_of(buyer).count(), audit()) == (1, [])


def test_only_the_model_in_the_label_answers(buyer, model):
    own = {"url": f"{model.url}/v1", "input_micros": 1, "output_micros": 1, "context_tokens": 9000}
    Tariff.objects.create(name="other", api="openai", serves_smart=True, max_output_tokens=100, **own)
    assert queries.models_on_offer() == ["other + scripted", "other", "scripted"]
    model.script = lambda request: "7"
    preferring = SAYER.replace("You answer.", "You answer., prefers: scripted")
    batch = started(buyer, suite_of({"series": "s"}, {"series": "s"}), preferring, model="other")
    driving.sweep()
    carry_runs()
    score_attempts()
    Tariff.objects.all().delete()
    assert (worked(batch).why, batch.detail) == ("refused", "The store does not run other now.")
    assert ([each.body["model"] for each in model.requests], marks(batch)) == (["other"], [Mark.PASSED])


def test_an_operator_measures_a_priced_team_for_no_fee_until_it_is_taken_down(buyer, person, model):
    version, suite = published(person(), SAYER), suite_of({"series": "s"}, {"series": "s"})
    Listing.objects.filter(pk=version.listing_id).update(pricing="per_success", price_micros=900_000)
    version.listing.refresh_from_db()
    with pytest.raises(Forbidden):
        started(buyer, suite, version=version)
    with pytest.raises(Refusal, match="not for this team"):
        started(made_operator(buyer), suite_of({}, owner=buyer), version=version)
    model.script = lambda request: "7"
    batch = started(buyer, suite, version=version)
    driving.sweep()
    carry_runs()
    score_attempts()
    sanctions.take_down(operator=buyer, listing=version.listing, reason="Odd.")
    assert (worked(batch).detail, marks(batch)) == ("The store has taken this team down.", [Mark.PASSED])
    assert (set(batch.runs.values_list("fee_micros", "is_withheld")), audit()) == ({(0, False)}, [])


@pytest.mark.parametrize(
    ("changes", "refusal", "says"),
    [
        ({"cap_micros": 49_999}, Refusal, r"at least \$0.05"),
        ({"cap_micros": 10**18}, Refusal, "largest cap"),
        ({"model": "imagined"}, NoModel, "does not run imagined"),
        ({"template": SAYER + "inputs: {tone: {type: text}}\n"}, Refusal, "gives no inputs"),
        ({"template": SAYER + "  - {id: help, hire: {team: solo, goal: Help, cap: '0.01'}}\n"}, Refusal, "can change"),
    ],
)
def test_a_batch_that_could_not_work_is_refused(buyer, changes, refusal, says):
    with pytest.raises(refusal, match=says):
        started(buyer, suite_of({}), **changes)
    assert not Batch.objects.exists()


def test_a_private_batch_is_no_score_and_pays_once_for_a_case(buyer, model):
    model.script = lambda request: "7"
    order = {"user": buyer, "team": parse_team(SAYER), "suite": suite_of({}, {}, {}), "cap_micros": 200_000}
    assert marks(worked(batches.start_private(**order, case_ids=["c1"]))) == [Mark.PASSED]
    batch = worked(batches.start_private(**order, case_ids=["c0", "c1", "c2"]))
    assert (batch.state, len(marks(batch)), batch.runs.count(), len(model.requests)) == ("finished", 3, 2, 3)
    assert list(queries.scores()) == []
    with pytest.raises(Refusal, match="Choose one or more"):
        batches.start_private(**order, case_ids=["c0", "c9"])
