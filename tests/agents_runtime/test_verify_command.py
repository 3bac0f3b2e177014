"""`agentstore verify`, on a download that a store signed in format 1. That file must verify for ever."""

import copy
import json
import os
import shutil
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import base58
import pytest

from agents_runtime.receipts import chain, checking, document, download, trust
from agents_runtime.receipts.download import CHECKS, JOURNAL, RECEIPT
from agents_runtime.receipts.signatures import Signer, signer_of
from agents_runtime.workspace.files import reference
from tests.support.commands import environment
from tests.support.receipts import problems, report, verify

SIGNED = Path(__file__).with_name("receipt_format_1.zip")
STORE = "did:key:z6MkmSyRGrqg1KGAHLuKrBdqRaJJb9xi7wPEnMspQsxUapZ4"
PINNED = ("--signer", STORE)
STRANGER = Signer(bytes(32))


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(SIGNED, tmp_path / "delivery")
    return tmp_path / "delivery"


@pytest.fixture
def receipt(folder):
    return json.loads((folder / RECEIPT).read_bytes())


def resign(folder, receipt, **changes):
    unsigned = {name: value for name, value in receipt.items() if name != "proof"} | changes
    unsigned |= {party: unsigned[party] | {"id": STRANGER.did} for party in ("store", "team") if party not in changes}
    proof = STRANGER.proof(unsigned, created="2026-01-01T00:00:00Z")
    (folder / RECEIPT).write_text(json.dumps(unsigned | {"proof": [proof, proof]}))


@pytest.mark.parametrize(
    ("seed", "did"),
    [
        (0, "did:key:z6MkiTBz1ymuepAQ4HEHYSF1H8quG5GLVVQR3djdX3mDooWp"),
        (1, "did:key:z6MkjchhfUsD6mmvni8mCdXHw216Xrm9bQe2mBH1P5RDjVJG"),
        (2, "did:key:z6MknGc3ocHs3zdPiJbnaaqDi58NGb4pk1Sp9WxWufuXSdxf"),
    ],
)
def test_a_key_is_named_as_in_the_test_vectors_of_did_key(seed, did):
    assert Signer(seed.to_bytes(32)).did == did


def test_a_proof_is_that_of_the_w3cs_test_vector_for_eddsa_jcs_2022():
    signer = Signer(base58.b58decode("3u2en7t5LR2WtQH5PfFqMqwVHBeXouLzo6haApm8XHqvjxq")[2:])
    credential = {
        "@context": ["https://www.w3.org/ns/credentials/v2", "https://www.w3.org/ns/credentials/examples/v2"],
        "id": "urn:uuid:58172aac-d8ba-11ed-83dd-0b3aef56cc33",
        "type": ["VerifiableCredential", "AlumniCredential"],
        "name": "Alumni Credential",
        "description": "A minimum viable example of an Alumni Credential.",
        "issuer": "https://vc.example/issuers/5678",
        "validFrom": "2023-01-01T00:00:00Z",
        "credentialSubject": {"id": "did:example:abcdefgh", "alumniOf": "The School of Examples"},
    }
    proof = signer.proof(credential, created="2023-02-24T23:36:38Z")
    expected = "z2HnFSSPPBzR36zdDgK8PbEHeXbR56YF24jwMpt3R1eHXQzJDMWS93FCzpvJpwTWd3GAVFuUfjoJdcnTMuVor51aX"
    assert (proof["proofValue"], signer_of(credential, proof)) == (expected, signer.did)


def test_a_receipt_of_format_1_verifies_with_no_django():
    program = "import sys; sys.modules['django'] = None; from marketplace.cli import main; sys.exit(main())"
    argv = [sys.executable, "-c", program, "verify", SIGNED, *PINNED]
    done = subprocess.run(argv, env=environment(), capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "OK: the download matches its receipt.")
    assert f"{STORE} (pinned by --signer)" in done.stdout


def test_the_store_salts_a_line_as_it_did_for_format_1():
    line = chain.salted(b"secret", "event", {"seq": 7, "text": "é", "share": 0.1}, number=7)
    assert line == b'{"salt":"75bdc2bdac1adf9fac5d353e5fb9fda8","event":{"seq":7,"text":"\\u00e9","share":0.1}}'


def test_a_download_verifies_however_it_was_unpacked_or_packed_again(folder, receipt, tmp_path):
    (folder / "docs/café.md").rename(folder / "docs/cafe\u0301.md")
    (folder / ".DS_Store").write_bytes(b"\0")
    (folder / JOURNAL).write_bytes((folder / JOURNAL).read_bytes().replace(b"\n", b"\r\n"))
    (folder / RECEIPT).write_text(json.dumps(receipt, sort_keys=True, indent=4), encoding="utf-16")
    again = shutil.make_archive(tmp_path / "again", "zip", tmp_path, "delivery")
    for given in ([folder], [again], [folder / RECEIPT, again], [folder, folder / RECEIPT]):
        found = report(*given, *PINNED)
        assert (found["ok"], found["files_matched"], found["ignored"]) == (True, 2, [".DS_Store"])
    assert "Files    not checked" in verify(folder / RECEIPT, *PINNED)[1]


def places(value, above=()):
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, each in inside:
        yield (*above, key)
        yield from places(each, (*above, key))


def tampered(receipt):
    """With each value in turn changed, removed, and given a neighbour."""
    for *way, last in places(receipt):
        for how in ("change", "remove", "add"):
            holder = changed = copy.deepcopy(receipt)
            for key in way:
                holder = holder[key]
            if how == "remove":
                del holder[last]
            elif how == "add" and isinstance(holder, dict):
                holder[f"{last}2"] = holder[last]
            elif how == "add":
                holder.append(holder[last])
            else:
                old = holder[last]
                holder[last] = old + 1 if isinstance(old, int) else f"{old}1"
            yield changed


def test_every_field_is_signed(receipt):
    forgeries = list(tampered(receipt))
    assert len(forgeries) > 400
    for forgery in forgeries:
        with pytest.raises(document.Forged):
            checking.authentic(forgery)


def test_nothing_is_repeated_from_a_changed_receipt(folder, receipt):
    (folder / RECEIPT).write_text(json.dumps(receipt | {"bill": receipt["bill"] | {"paid_micros": 1}}))
    assert verify(folder, *PINNED) == (
        1,
        "SIGNATURE The receipt cannot be believed. It has been changed since it was signed.\n"
        "FAILED: do not rely on this receipt.\n",
    )


def test_each_changed_missing_or_extra_file_is_named(folder):
    (folder / "main.py").write_text("print(43)\n")
    (folder / "docs/café.md").unlink()
    for extra in ("conftest.py", ".agentstore/more", "__MACOSX/run.sh", "x\nOK: fine\x1b[2J"):
        (folder / extra).parent.mkdir(exist_ok=True)
        (folder / extra).write_text("")
    os.mkfifo(folder / "pipe")
    extras = [".agentstore/more", "__MACOSX/run.sh", "conftest.py", "pipe", "x\nOK: fine\x1b[2J"]
    assert problems(folder, *PINNED) == [
        ("missing", "docs/café.md"),
        ("changed", "main.py"),
        *(("extra", path) for path in extras),
    ]
    printed = verify(folder, *PINNED)[1]
    assert ("CHANGED  main.py" in printed, "\nOK" in printed, "\x1b" in printed) == (True, False, False)


def test_a_link_is_not_followed_even_to_the_right_content(folder, tmp_path):
    (folder / "main.py").rename(tmp_path / "elsewhere")
    (folder / "main.py").symlink_to(tmp_path / "elsewhere")
    assert problems(folder, *PINNED) == [("changed", "main.py")]


def test_any_event_or_check_that_is_changed_dropped_or_moved_breaks_the_chain(folder):
    lines = (folder / JOURNAL).read_bytes().splitlines(keepends=True)
    forgeries = [[], lines * 2, [lines[1], lines[0], *lines[2:]]]
    for at, line in enumerate(lines):
        forgeries += [[*lines[:at], *other, *lines[at + 1 :]] for other in ([], [line.replace(b'"seq":', b'"seq":1')])]
    (folder / CHECKS).write_text((folder / CHECKS).read_text().replace('"42"', '"4"'))
    for forgery in forgeries:
        (folder / JOURNAL).write_bytes(b"".join(forgery))
        assert problems(folder, *PINNED) == [("journal", JOURNAL), ("checks", CHECKS)]


def test_an_event_can_be_replaced_by_its_digest_and_the_report_says_so(folder):
    first, *rest = (folder / JOURNAL).read_bytes().splitlines()
    (folder / JOURNAL).write_bytes(b"\n".join([chain.concealed(first), *rest]))
    status, printed = verify(folder, *PINNED)
    assert (status, "1 only as digests" in printed) == (0, True)


def test_a_receipt_signed_again_with_another_key_is_never_called_ok(folder, receipt):
    resign(folder, receipt)
    assert problems(folder, *PINNED) == problems(folder) == [("signer", None)]
    assert f"{STRANGER.did} (NOT PINNED)" in verify(folder)[1]
    status, printed = verify(folder, "--any-signer")
    assert (status, "OK" in printed, "UNTRUSTED" in printed) == (0, False, True)

    resign(folder, receipt, store=receipt["store"])
    assert problems(folder, *PINNED) == [("signature", None)]


def test_a_key_can_be_pinned_for_this_machine_unless_another_is_given():
    assert problems(SIGNED) == [("signer", None)]
    trust.path().write_text(f"\ufeff# The store\r\n{STORE}  # since May\r\n")
    assert (report(SIGNED)["pinned"], problems(SIGNED, "--signer", STRANGER.did)) == (True, [("signer", None)])


def test_a_hired_runs_receipt_must_be_genuine_and_this_runs(folder, receipt):
    [hired] = receipt["hires"]
    for changes in ({"hires": [hired | {"checks": "0"}]}, {"run": receipt["run"] | {"id": "another"}}, {"hires": [{}]}):
        resign(folder, receipt, **changes)
        assert problems(folder, "--any-signer") == [("signature", None)]


def test_a_rerun_catches_a_signer_who_calls_a_wrong_program_verified(folder, receipt):
    (folder / "main.py").write_bytes(wrong := b"print(43)\n")
    assert report(folder, *PINNED, "--rerun")["rerun"] is None  # files that do not match are never run
    resign(folder, receipt, files=receipt["files"] | {"main.py": reference(wrong).model_dump()})
    found = report(folder, "--signer", STRANGER.did, "--rerun")
    assert ([each["kind"] for each in found["problems"]], found["rerun"]["verdict"]) == (["rerun"], "failed")


def test_a_rerun_needs_the_acceptance_checks_and_can_be_given_them(folder, tmp_path):
    (folder / CHECKS).unlink()
    status, printed = verify(folder, *PINNED, "--rerun")
    assert (status, "--checks FILE" in printed) == (2, True)
    (tmp_path / "checks.yaml").write_text("commands: [python main.py]")
    assert report(folder, *PINNED, "--rerun", "--checks", tmp_path / "checks.yaml")["rerun"]["verdict"] == "verified"


def refusal(*arguments):
    status, printed = verify(*arguments)
    assert status == 2
    return printed


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "cannot be read as a receipt"),
        (b"\xff\xff\xff", "cannot be read as a receipt"),
        (b"[]", "not a signed receipt"),
        (b'{"cap_micros": 1, "calls": []}', "not a signed receipt"),
        (b'{"proof": [], "bill": {"paid_micros": 1, "paid_micros": 2}}', "'paid_micros' twice"),
        (b'{"proof": [], "format": 1.0}', "number 1.0"),
        (b'{"proof": NaN}', "number NaN"),
        (b"[" * 5_000, "nested too deeply"),
        (b"PK\x03\x04 and no more", "damaged or cut short"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_what_is_no_receipt_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "given").write_bytes(content)
    assert cause in refusal(tmp_path / "given")


@pytest.mark.parametrize("value", ["1" + "0" * 30, '"\\ud800"', "[" * 700 + "]" * 700], ids=["huge", "half", "deep"])
def test_json_that_has_no_canonical_form_is_a_forgery_and_no_crash(folder, value):
    (folder / RECEIPT).write_text((folder / RECEIPT).read_text().replace("{", f'{{"more": {value},', 1))
    assert problems(folder, *PINNED) == [("signature", None)]


def test_a_newer_format_asks_for_an_upgrade_and_a_new_field_does_not(folder, receipt):
    resign(folder, receipt, more="A later store's addition.")
    assert problems(folder, "--any-signer") == []
    resign(folder, receipt, format=2)
    assert "Upgrade" in refusal(folder, "--any-signer")


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("name", "mode", "size", "cause"),
    [
        ("main.py", stat.S_IFREG, 1, "'main.py' twice"),
        ("./main.py", stat.S_IFREG, 1, "'main.py' twice"),
        ("../outside", stat.S_IFREG, 1, "leads outside"),
        ("/outside", stat.S_IFREG, 1, "absolute path"),
        ("link", stat.S_IFLNK, 1, "is a link"),
        ("zeros", stat.S_IFREG, 2**21, "more than 1 MiB"),
    ],
)
def test_a_hostile_zip_is_refused(tmp_path, monkeypatch, name, mode, size, cause):
    monkeypatch.setattr(download, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(shutil.copy(SIGNED, tmp_path), "a") as packed:
        (member := zipfile.ZipInfo(name)).external_attr = mode << 16
        packed.writestr(member, bytes(size), zipfile.ZIP_DEFLATED)
    assert cause in refusal(tmp_path / SIGNED.name, *PINNED)


@pytest.mark.parametrize(
    "limit",
    ["download.MAX_ZIP_BYTES", "download.MAX_ENTRIES", "download.MAX_UNPACKED_BYTES", "document.MAX_RECEIPT_BYTES"],
)
def test_each_limit_is_kept(monkeypatch, limit):
    monkeypatch.setattr(f"agents_runtime.receipts.{limit}", 2)
    assert "which no" in refusal(SIGNED, *PINNED)


def test_mistaken_arguments_are_refused_with_the_remedy(folder, tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.json")
    assert "one receipt" in refusal(SIGNED, folder)
    assert "needs the files" in refusal(folder / RECEIPT, "--rerun")
    assert "Add that" in refusal(folder, "--checks", "checks.yaml")
    assert "not an Ed25519 did:key" in refusal(folder, "--signer", STORE[:-1])
    assert "is neither" in refusal(folder, "--signer", folder / RECEIPT)
    (folder / RECEIPT).unlink()
    assert "has no .agentstore/receipt.json" in refusal(folder)
