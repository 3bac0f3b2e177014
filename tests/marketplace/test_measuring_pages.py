"""Adding suites, and starting, stopping and resuming batches, through their pages."""

import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from marketplace.catalog.services import save_private_team
from marketplace.measurements import queries
from marketplace.measurements.models import Batch, StoredSuite
from marketplace.runs.models import Run
from tests.support.listings import published
from tests.support.measuring import measured, stored_suite, worked
from tests.support.operators import logged, made_operator
from tests.support.suites import CANARY, TEAM, as_human_eval, solving
from tests.support.sweeping import addresses_of, text_of


def upload(content, name="own.jsonl", **more):
    return {"file": SimpleUploadedFile(name, content), **more}


def measure_page(version):
    return f"/teams/{version.listing.slug}/versions/{version.number}/measure"


def with_baselines(suite):
    for name in queries.BASELINES:
        measured(name, suite, 0)
    return suite


def test_a_creators_suite_is_private_until_a_published_version_has_a_score_on_it(buyer, client):
    packed = gzip.compress(as_human_eval(range(2, 7)))
    page = buyer.browser.post("/suites/new", upload(packed, "own.jsonl.gz", every=2)).url
    suite = buyer.suites.get()
    assert [case.id for case in buyer.browser.get(page).context["page"]] == ["Own/2", "Own/4", "Own/6"]
    assert client.get(page).status_code == 404

    measured(published(buyer, TEAM), suite, 1)
    shown = client.get(page).text
    assert ("A creator's own" in shown, "times_4" in shown, CANARY in shown) == (True, True, False)
    assert suite.slug not in client.get("/suites").text

    buyer.browser.post(f"{page}/retire")
    assert ("Retired" in client.get(page).text, list(queries.suites_for(buyer))) == (True, [])


@pytest.mark.parametrize(
    ("form", "says"),
    [
        ({}, "required"),
        (upload(b""), "empty"),
        (upload(as_human_eval([2]) + b"{<b>", "<i>.jsonl"), "&lt;i&gt;.jsonl"),
        (upload(gzip.compress(as_human_eval())[:-9], "cut.jsonl.gz"), "cut.jsonl.gz"),
        (upload(as_human_eval(), every=0), "greater than or equal to 1"),
    ],
)
def test_a_file_that_is_no_suite_is_refused_with_the_cause(buyer, form, says):
    answer = buyer.browser.post("/suites/new", form)
    assert (answer.status_code, says in answer.text, buyer.suites.count()) == (400, True, 0)


def test_an_operator_adds_and_retires_a_suite_for_everyone_and_both_are_logged(person, buyer):
    operator = made_operator(person())
    operator.browser.post("/operator/suites", upload(as_human_eval()))
    suite = queries.suites_for(buyer).get()
    assert suite.origin == StoredSuite.Origin.OPERATOR
    operator.browser.post("/operator/suites", {"retire": suite.slug})
    assert [line[:2] for line in logged()] == [("add", f"suite {suite.slug}"), ("remove", f"suite {suite.slug}")]
    assert not StoredSuite.objects.exists()


def test_only_who_may_measure_a_version_is_offered_it(buyer, person, client):
    address = f"/teams/{published(buyer, TEAM).listing.slug}"
    browsers = (buyer.browser, made_operator(person()).browser, person().browser, client)
    assert ["Measure this version" in each.get(address).text for each in browsers] == [True, True, False, False]


def test_a_batch_is_quoted_stopped_and_resumed_under_a_larger_cap(buyer, model):
    suite, address = with_baselines(stored_suite()), measure_page(save_private_team(owner=buyer, template=TEAM))
    model.script = solving(2, 3)
    assert "so these cost at most $0.15" in buyer.browser.get(address).text
    refused = buyer.browser.post(address, {"suite": suite.slug, "cap": "0.04"})
    assert (refused.status_code, "at least $0.05" in refused.text, Batch.objects.count()) == (400, True, 0)

    page = buyer.browser.post(address, {"suite": suite.slug, "cap": "0.05"}).url
    batch = worked(Batch.objects.get())
    assert (batch.state, batch.why) == ("stopped", "cap")
    assert "1 passed, 0 failed, of 3" in buyer.browser.get(page).text
    assert buyer.browser.post(f"{page}/resume", {"cap": "0.05"}).status_code == 400

    buyer.browser.post(f"{page}/resume", {"cap": "0.15"})
    buyer.browser.post(f"{page}/stop")
    assert (worked(batch).why, len(model.requests)) == ("asked", 1)

    buyer.browser.post(f"{page}/resume", {"cap": "0.15"})
    assert (worked(batch).state, len(model.requests)) == ("finished", 3)
    shown = buyer.browser.get(page).text
    assert ("2 passed, 1 failed, of 3" in shown, "every 2s" in shown) == (True, False)
    assert "A result is made only once" in buyer.browser.post(address, {"suite": suite.slug, "cap": "1"}).text


def test_no_route_shows_a_hidden_check_to_the_one_who_paid_for_the_batch(buyer, model):
    suite, version = with_baselines(stored_suite([2])), published(buyer, TEAM)
    model.script = solving()
    buyer.browser.post(measure_page(version), {"suite": suite.slug, "cap": "0.05"})
    batch, run = worked(Batch.objects.get()), Run.objects.get()
    known = {"slug": version.listing.slug, "suite": suite.slug, "batch_id": batch.pk, "run_id": run.pk}
    known |= {"score_id": batch.measurement_id, "path": "main.py"}
    token = {"Authorization": f"Bearer {buyer.token}"}
    shown = {each: text_of(buyer.browser.get(each, headers=token)) for each in addresses_of(known)}
    assert all("times_2" in shown[each] for each in (f"/suites/{suite.slug}", f"/runs/{run.pk}"))
    assert [address for address, text in shown.items() if CANARY in text] == []
