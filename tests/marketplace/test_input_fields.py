"""Typed inputs in the launch form, in what follows a run, and in the API. No worker runs here."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agents_runtime.core.outcome import StopReason
from agents_runtime.engine.terms import Terms
from agents_runtime.template import parse_team
from marketplace.catalog.services import save_private_team
from marketplace.refusals import Refusal
from marketplace.runs import files, leases, recording, services, uploads
from marketplace.runs.models import Run, Upload
from marketplace.runs.orders import order_of
from marketplace.web.input_fields import InputFields
from tests.support.carrying import carried
from tests.support.inputs import SURVEY
from tests.support.orders import zipped
from tests.support.teams import team

PATH = "inputs/data/my_answers.csv"
FORM = {"goal": "Sum it up", "cap": "0.10", "input-topic": "tea", "input-count": "", "input-charts": "false"}


@pytest.fixture
def version(buyer):
    return save_private_team(owner=buyer, template=SURVEY)


@pytest.fixture
def address(version):
    return f"/teams/{version.listing.slug}/launch"


def csv(content=b"tea,9\n", name="my answers.csv"):
    return {"input-data-file": SimpleUploadedFile(name, content)}


def kept_in(page):
    return dict(re.findall(r'type="hidden" name="(input-data[\w-]*)" value="([^"]*)"', page.text))


def beside(page, name):
    return html.unescape(re.search(rf'id="input-{name}-notes".*?</div>', page.text, re.DOTALL)[0])


def launched(response):
    assert response.status_code == 302, re.findall(r'class="(?:errorlist|notice).*', response.text)
    return Run.objects.get(pk=response.url.rpartition("/")[2])


def contents(run):
    return {path: files.read(file) for path, file in order_of(run).terms.files.items()}


def end(run):
    recording.close_without_running(leases.locked(leases.claim(run.pk)[0]), StopReason.CHECK_FAILED, "")


def test_the_form_launches_with_typed_values_and_a_file(buyer, address):
    assert "is &lt;b&gt;about&lt;/b&gt;" in buyer.browser.get(address).text
    run = launched(buyer.browser.post(address, FORM | csv() | {"input-margin": "1e-2"}))
    given = {"topic": "tea", "data": PATH, "count": "3", "margin": "0.01", "charts": "false"}
    assert order_of(run).inputs == given | {"tone": "plain", "notes": "", "logo": ""}
    assert (contents(run), run.upload, order_of(run).has_project) == ({PATH: b"tea,9\n"}, None, False)


def test_each_error_is_beside_its_field_and_the_file_survives(buyer, address):
    wrong = {"input-topic": " ", "input-count": "6", "input-tone": "worm", "input-notes": "keep <me>\x00"}
    page = buyer.browser.post(address, FORM | csv() | wrong)
    assert (page.status_code, Run.objects.count()) == (400, 0)
    assert "Topic is required" in beside(page, "topic")
    assert "Findings must be a whole number from 1 to 5" in beside(page, "count")
    assert "Did you mean 'warm'" in beside(page, "tone")
    assert "NUL" in beside(page, "notes")
    assert all(typed in page.text for typed in ('value="6"', "keep &lt;me&gt;", "my_answers.csv"))
    assert contents(launched(buyer.browser.post(address, FORM | kept_in(page)))) == {PATH: b"tea,9\n"}


@pytest.mark.parametrize(
    ("name", "size", "said"),
    [
        (None, 0, "Answers is required"),
        ("a.exe", 1, "'a.exe' is not"),
        ("a.csv", 0, "empty"),
        ("a.csv", 2**20 + 1, "1 MiB"),
    ],
)
def test_a_file_that_does_not_fit_is_not_kept(buyer, address, name, size, said):
    page = buyer.browser.post(address, FORM | (csv(b"x" * size, name) if name else {}))
    assert said in beside(page, "data").partition("muted")[0]
    assert (page.status_code, Upload.objects.count()) == (400, 0)


def test_text_in_an_unknown_encoding_is_refused_beside_its_field_and_in_the_api(buyer, address):
    page = buyer.browser.post(address, FORM | csv(b"th\xe9,9"))
    assert "my_answers.csv is not UTF-8 text" in beside(page, "data")
    answer = buyer.api.post("/api/v1/uploads?file=a.csv", b"th\xe9,9", content_type="application/octet-stream")
    assert (answer.status_code, "not UTF-8" in answer.text, Upload.objects.count()) == (400, True, 0)


def test_a_long_file_name_that_is_cut_to_fit_its_folder_is_still_found(buyer):
    name = "数" * 40
    fields = InputFields(
        parse_team(team("- {id: a, text: a}") + f"inputs: {{{name}: {{type: file}}}}"), {f"input-{name}": ""}
    )
    assert fields.clean(files={f"input-{name}-file": SimpleUploadedFile("a" * 90, b"tea")}, user=buyer)
    assert list(fields.files) == [fields.values[name]]


def test_a_stranger_cannot_name_somebody_elses_file(buyer, person, address):
    kept, stranger = kept_in(buyer.browser.post(address, FORM | csv() | {"cap": "x"})), person()
    slug = save_private_team(owner=stranger, template=SURVEY).listing.slug
    page = stranger.browser.post(f"/teams/{slug}/launch", FORM | kept)
    assert (page.status_code, "this run has none at" in page.text, Run.objects.count()) == (400, True, 0)


def test_a_form_sent_twice_is_one_run_unless_its_file_differs(buyer, address):
    sent = [launched(buyer.browser.post(address, FORM | csv(each) | {"nonce": "n"})) for each in (b"a", b"a", b"b")]
    assert sent[0] == sent[1] != sent[2]


def test_trying_again_and_a_change_keep_the_file_or_take_another(buyer, address):
    run = launched(buyer.browser.post(address, FORM | csv()))
    end(run)
    again = buyer.browser.get(f"/runs/{run.pk}/again", follow=True)
    assert contents(launched(buyer.browser.post(address, FORM | kept_in(again)))) == contents(run)

    change = f"/runs/{run.pk}/change"
    kept = kept_in(buyer.browser.get(change))
    assert contents(launched(buyer.browser.post(change, FORM | kept))) == contents(run)
    assert contents(launched(buyer.browser.post(change, FORM | kept | csv(b"new")))) == {PATH: b"new"}
    run.refresh_from_db()
    unsaid = services.change(run=run, version=run.version, goal="More", cap_micros=100_000, terms=Terms())
    assert order_of(unsaid).inputs == order_of(run).inputs


def test_a_fork_keeps_the_file(buyer, address, model):
    model.replies("First.", "Second.")
    run = carried(launched(buyer.browser.post(address, FORM | csv())))
    fork = carried(services.fork(run=run, step="report", correction="Shorter.", cap_micros=100_000))
    assert (fork.status, contents(fork)) == ("succeeded", {PATH: b"tea,9\n"})
    assert all(text in model.requests[1].text for text in ("my_answers.csv: tea,9", "Shorter."))


def test_a_file_too_long_for_the_model_is_refused_before_money_moves(buyer, address):
    page = buyer.browser.post(address, FORM | csv(b"tea,9\n" * 150_000))
    assert (page.status_code, "leaves no room" in page.text, Run.objects.count()) == (400, True, 0)


def test_presets_hold_no_file_and_may_be_blank():
    fields = InputFields(parse_team(SURVEY), {"input-topic": "", "input-count": "04"}, is_preset=True)
    assert (fields.clean(), fields.values) == (True, {"count": "4"})
    assert {field.name for field in fields}.isdisjoint({"data", "logo"})


def test_the_api_takes_json_values_and_answers_with_text(buyer, version):
    def launch(**inputs):
        upload = uploads.save_file(user=buyer, data=b"tea", name="a.csv")
        body = {"team": version.listing.slug, "goal": "g", "cap_micros": 100_000, "upload": str(upload.pk)}
        body["inputs"] = {"topic": "tea", "data": "a.csv"} | inputs
        return buyer.api.post("/api/v1/runs", body, content_type="application/json")

    run_id = launch(count=2, margin=0.5, charts=False, notes="").json()["id"]
    answered = buyer.api.get(f"/api/v1/runs/{run_id}").json()["inputs"]
    assert [answered[name] for name in ("count", "margin", "charts", "data")] == ["2", "0.5", "false", "a.csv"]
    for wrong in ({"count": True}, {"count": 10**400}, {"count": None}, {"topic": ["tea"]}, {"data": "b.csv"}):
        assert launch(**wrong).status_code == 400
    described = buyer.api.get(f"/api/v1/teams/{version.listing.slug}").json()["inputs"]
    assert [described["count"][key] for key in ("type", "max", "default")] == ["integer", 5, "3"]


def test_the_api_takes_a_file_by_its_upload(buyer, person, version):
    def upload(user, data, query="?file=my%20answers.csv"):
        return user.api.post(f"/api/v1/uploads{query}", data, content_type="text/csv").json()["id"]

    def post(upload_id, path="runs"):
        body = {"goal": "g", "cap_micros": 100_000, "inputs": {"topic": "tea", "data": {"upload": upload_id}}}
        return buyer.api.post(f"/api/v1/{path}", body | {"team": version.listing.slug}, content_type="application/json")

    run = Run.objects.get(pk=post(upload(buyer, b"tea")).json()["id"])
    assert (order_of(run).inputs["data"], contents(run)) == (PATH, {PATH: b"tea"})
    end(run)
    changed = post(upload(buyer, b"new"), f"runs/{run.pk}/change")
    assert contents(Run.objects.get(pk=changed.json()["id"])) == {PATH: b"new"}

    assert post(upload(person(), b"theirs")).status_code == 404
    assert "takes one file" in post(upload(buyer, zipped({"a.csv": "a", "b.csv": "b"}), "")).text
    assert "'a.exe' is not" in post(upload(buyer, b"x", "?file=a.exe")).text
    assert [post(wrong).status_code for wrong in ("nonsense", None, [])] == [400] * 3


def test_a_single_file_is_neither_empty_nor_huge(buyer):
    for data, cause in ((b"", "empty"), (bytes(16 * 2**20 + 1), "larger than 16 MiB")):
        with pytest.raises(Refusal, match=cause):
            uploads.save_file(user=buyer, data=data, name="a")
