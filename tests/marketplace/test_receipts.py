"""The store signs each ended run's receipt, and `agentstore verify` checks what a buyer downloads."""

import hashlib
import io
import json
import zipfile

import pytest
from django.core.management import call_command
from django.db import IntegrityError, transaction
from django.test import Client

from agents_runtime.core.events import Reviewed
from agents_runtime.tools import keyring
from marketplace.catalog.services import save_private_team
from marketplace.personal_data import deletion, export
from marketplace.receipts import downloads, keys
from marketplace.receipts.models import Key, Receipt
from marketplace.receipts.services import receipt_of, sign_ended_runs
from marketplace.refusals import Conflict
from marketplace.runs import leases, services, waiting
from marketplace.runs.models import Run, SealedChecks
from tests.support import runs
from tests.support.carrying import carried
from tests.support.deals import EMPLOYER, TEAM, ask_for_a_wage, ended, hire, order, priced
from tests.support.listings import published
from tests.support.receipts import problems, report, verify

PROGRAM = {"main.py": b"print(42)\n"}
KEYS = "/.well-known/agentstore-keys.json"


@pytest.fixture
def saved(tmp_path):
    def save(response, name):
        assert response.status_code == 200
        (tmp_path / name).write_bytes(response.content)
        return tmp_path / name

    return save


def receipt(buyer, run):
    return buyer.api.get(f"/api/v1/runs/{run.pk}/receipt/signed")


def signed_zip(buyer, run):
    return buyer.api.get(f"/api/v1/runs/{run.pk}/archive/signed")


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def test_a_buyer_checks_a_real_run_and_runs_its_checks_again(buyer, model, saved):
    model.replies("print(42)")
    run = carried(order(buyer, save_private_team(owner=buyer, template=TEAM)))
    found = report(saved(buyer.browser.get(f"/runs/{run.pk}/download/signed"), "signed.zip"), "--rerun")
    assert (found["ok"], found["run"]["verdict"], found["rerun"]["verdict"]) == (True, "verified", "verified")
    assert (found["files_matched"], found["events_shown"]) == (1, run.last_seq)

    plain = buyer.api.get(f"/api/v1/runs/{run.pk}/archive")
    assert list(members(plain.content)) == ["main.py"]
    assert problems(saved(receipt(buyer, run), "receipt.json"), saved(plain, "plain.zip")) == []


def test_a_receipt_states_the_team_the_work_and_the_bill(person, buyer):
    version = priced(person(), "per_run")
    run = order(buyer, version)
    lease, _ = leases.claim(run.pk)
    runs.write(lease, Reviewed(step="s", title="Code", round=1, reviewer="Critic", verdict="returned", reasons=["No."]))
    leases.release(lease)
    said = receipt(buyer, ended(run, files=PROGRAM)).json()

    assert said["bill"] == {
        "currency": "demo",
        "pricing": "per_run",
        "cap_micros": 300_000,
        "spent_micros": 10_000,
        "fee_micros": 100_000,
        "paid_micros": 110_000,
        "hired_micros": 0,
        "own_key_micros": 0,
    }
    assert said["team"]["digest"] == hashlib.sha256(version.template.encode()).hexdigest()
    assert said["files"] == {"main.py": {"digest": hashlib.sha256(b"print(42)\n").hexdigest(), "size": 10}}
    assert [(call["model"], call["rates"]["input"], call["charged_micros"]) for call in said["calls"]] == [
        ("m", 1, 10_000)
    ]
    assert said["reviews"] == [{"title": "Code", "round": 1, "reviewer": "Critic", "verdict": "returned"}]
    assert said["team"]["id"] in Client().get(f"/teams/{version.listing.slug}").text
    assert f"--signer {said['store']['id']}" in buyer.browser.get(f"/runs/{run.pk}/receipt").text
    other = receipt(buyer, ended(runs.launch(buyer))).json()
    assert (other["store"], other["team"]["id"] == said["team"]["id"]) == (said["store"], False)


def test_a_receipt_tells_apart_what_went_to_hires_and_what_was_on_the_buyers_own_key(buyer):
    run = ended(runs.launch(buyer))
    run.calls.update(on_own_key=True)
    Run.objects.update(spent_micros=13_000, hired_micros=3_000)
    said = receipt(buyer, run).json()
    assert (said["bill"]["own_key_micros"], said["bill"]["hired_micros"]) == (10_000, 3_000)
    assert said["calls"][0]["on_own_key"] is True


def test_the_chain_is_over_the_events_of_the_feed_as_the_docs_define_it(buyer, monkeypatch):
    monkeypatch.setattr("marketplace.runs.queries.EVENTS_PER_PAGE", 2)
    run = ended(runs.launch(buyer, goal="Crème\u2028brûlée"), files=PROGRAM)
    lines = members(signed_zip(buyer, run).content)[".agentstore/events.jsonl"].splitlines()
    head = bytes(32)
    for line in lines:
        head = hashlib.sha256(head + hashlib.sha256(line).digest()).digest()
    assert receipt(buyer, run).json()["journal"] == {"entries": 5, "head": head.hex()}
    feed = buyer.api.get(f"/api/v1/runs/{run.pk}/events").json()["results"]
    assert [json.loads(line)["event"] for line in lines[:2]] == feed
    assert len({json.loads(line)["salt"] for line in lines}) == 5


def test_every_ended_run_gets_one_receipt_that_never_changes(buyer):
    live, stopped = runs.launch(buyer), runs.launch(buyer)
    services.stop(run=stopped)  # no worker ever had it
    sign_ended_runs()
    stored = Receipt.objects.get()
    sign_ended_runs()
    assert (stored.run, receipt(buyer, stopped).text) == (stopped, stored.text)
    assert receipt(buyer, live).status_code == 409
    assert "is signed once the run" in buyer.browser.get(f"/runs/{live.pk}/download/signed", follow=True).text
    with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
        Receipt.objects.update(text="{}")


def test_a_receipt_holds_those_of_the_teams_that_were_hired_and_each_wage(person, buyer, saved):
    parent, guest = order(buyer, published(person(), EMPLOYER), 600_000), person()
    paid = ended(hire(parent, priced(person(), "per_run", 50_000)), files=PROGRAM)
    ended(hire(parent, priced(person(), "per_success", 50_000)), "acceptance_failed", files={"unpaid.py": b"1"})
    question = ask_for_a_wage(parent, guest, 30_000)
    waiting.reply(user=guest, question=question, text="Fine.")
    assert receipt(buyer, parent).status_code == 409

    signed = receipt(buyer, ended(parent))
    said = signed.json()
    assert said["hires"][0] == json.loads(receipt_of(paid).text)
    assert [each["bill"]["paid_micros"] for each in said["hires"]] == [60_000, 10_000]
    assert said["wages"] == [{"role": question.playing, "charged_micros": 30_000}]
    assert said["bill"]["hired_micros"] == 100_000
    given = b"".join(members(signed_zip(buyer, parent).content).values()).decode()
    assert ("unpaid.py" in given, guest.email in given) == (False, False)
    assert "Hires    2," in verify(saved(signed, "receipt.json"))[1]


def test_sealed_checks_are_committed_to_but_neither_given_nor_open_to_a_guess(buyer):
    sealed = SealedChecks.objects.create(checks={"commands": ["test SEALED"]})
    twins = [ended(runs.launch(buyer)) for _ in range(2)]
    Run.objects.update(sealed=sealed)
    given = members(signed_zip(buyer, twins[0]).content)
    assert (".agentstore/checks.json" in given, b"SEALED" in b"".join(given.values())) == (False, False)
    assert len({receipt(buyer, run).json()["checks"] for run in twins} - {None}) == 2


def test_a_withheld_runs_receipt_names_no_file_yet_vouches_for_them_once_paid_for(person, buyer, saved, tmp_path):
    run = ended(order(buyer, priced(person(), "per_success")), "acceptance_failed", files=PROGRAM)
    before = receipt(buyer, run).text
    assert json.loads(before)["files"] is None
    assert signed_zip(buyer, run).status_code == 402
    for path, content in downloads.evidence(run):  # as an export has it
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(content)
    assert problems(tmp_path) == [("withheld", None)]
    told = before + (tmp_path / ".agentstore/events.jsonl").read_text()
    assert [each for each in ("main.py", hashlib.sha256(PROGRAM["main.py"]).hexdigest()) if each in told] == []

    Run.objects.filter(pk=run.pk).update(is_withheld=False)
    assert receipt(buyer, run).text == before
    assert report(saved(signed_zip(buyer, run), "signed.zip"))["files_matched"] == 1
    plain = saved(buyer.api.get(f"/api/v1/runs/{run.pk}/archive"), "plain.zip")
    assert problems(saved(receipt(buyer, run), "receipt.json"), plain) == [("withheld", None)]


def test_old_receipts_verify_against_the_published_keys_after_the_key_changes(buyer, saved):
    first = Client().get(KEYS).json()["keys"][0]["id"]
    old = saved(receipt(buyer, ended(runs.launch(buyer))), "old.json")
    call_command("rotate_signing_key", stdout=io.StringIO())
    new = saved(receipt(buyer, ended(runs.launch(buyer))), "new.json")

    published = Client().get(KEYS)
    assert [(key["id"] == first, bool(key["retired_at"])) for key in published.json()["keys"]] == [
        (False, False),
        (True, True),
    ]
    assert [problems(each, "--signer", saved(published, "keys.json")) for each in (old, new)] == [[], []]
    assert [problems(each, "--signer", first) for each in (old, new)] == [[], [("signer", None)]]
    assert report(old)["team"] == report(new)["team"]


def test_the_keys_are_sealed_and_outlive_a_change_of_the_vaults_key(buyer):
    signer = keys.signer_for(None)
    assert signer.seed.hex() not in str(list(Key.objects.values()))
    call_command("rotate_vault_key", stdout=io.StringIO())
    keyring.path().write_text(keyring.keys()[0])
    assert keys.signer_for(None) == signer


def test_a_lost_vault_key_holds_back_receipts_but_no_money_until_the_operator_acts(buyer):
    old = receipt(buyer, first := ended(runs.launch(buyer))).text
    keyring.path().write_text("x" * 40)
    run = ended(runs.launch(buyer))
    sign_ended_runs()
    assert (receipt(buyer, run).status_code, receipt(buyer, first).text, runs.audit()) == (503, old, [])
    assert "cannot open its signing keys" in buyer.browser.get(f"/runs/{run.pk}/receipt").text

    call_command("rotate_signing_key", stdout=(told := io.StringIO()))
    assert "opened theirs: 1." in told.getvalue()
    assert receipt(buyer, run).status_code == 200


def test_an_export_holds_each_receipt_and_a_deletion_erases_them_for_good(buyer, tmp_path):
    run = ended(runs.launch(buyer), files=PROGRAM)
    with zipfile.ZipFile(io.BytesIO(b"".join(export.archive(buyer)))) as exported:
        exported.extractall(tmp_path / "export")
    found = report(tmp_path / f"export/runs/{run.pk}/files")
    assert (found["ok"], found["files_matched"]) == (True, 1)

    deletion.delete(user=buyer)
    sign_ended_runs()
    with pytest.raises(Conflict, match="erased"):
        receipt_of(run)
    assert not Receipt.objects.exists()
