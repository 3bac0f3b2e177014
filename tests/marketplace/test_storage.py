import errno
import os

import pytest
from django.core.files.storage import default_storage

from agents_runtime.core.journal import JournalLost
from marketplace.config import storage
from marketplace.ledger.queries import Balance, balance
from marketplace.runs import files
from tests.support import runs
from tests.support.carrying import run_of
from tests.support.hosts import Host, Reply
from tests.support.teams import THREE_FILES


def test_a_full_disk_ends_the_run_returns_its_hold_and_leaves_no_half_file(buyer, model, monkeypatch, tmp_path):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    model.replies("one")
    monkeypatch.setattr(os, "fsync", full)
    run = run_of(buyer, THREE_FILES)
    assert (run.stop_reason, "No space left" in run.detail, run.can_continue) == ("platform_fault", True, True)
    assert (balance(buyer.wallet), runs.audit()) == (Balance(1_000_000 - 200, 0), [])
    assert [each for each in (tmp_path / "files").rglob("*") if each.is_file()] == []


@pytest.fixture
def bucket(settings, monkeypatch, tmp_path):
    monkeypatch.setenv("AGENTSTORE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda _: None)  # between the SDK's attempts
    with Host() as host:
        host.kept = files.keep({"a.txt": b"from before"})["a.txt"]
        host.object = f"/bucket/{files.stored_as(host.kept.digest)}"
        for name, value in {"URL": f"{host.url}/bucket", "KEY_ID": "id", "SECRET": "secret"}.items():
            monkeypatch.setenv(f"AGENTSTORE_S3_{name}", value)
        settings.STORAGES = {**settings.STORAGES, "default": storage.chosen()}
        yield host


def test_a_folders_files_move_to_a_new_bucket_and_stay_until_they_have_arrived(bucket, tmp_path):
    bucket.routes["/bucket"] = lambda asked: Reply(status=404 if asked.method == "HEAD" else 200)
    bucket.routes[bucket.object] = Reply(status=503)
    with pytest.raises(ConnectionError):
        files.move_to_the_bucket()
    assert (old := tmp_path / "files" / files.stored_as(bucket.kept.digest)).exists()
    bucket.routes[bucket.object] = Reply()
    files.move_to_the_bucket()
    assert (bucket.received[-1].method, bucket.received[-1].body, old.exists()) == ("PUT", b"from before", False)


def test_a_run_waits_for_a_file_server_that_is_down(bucket, buyer, model):
    model.replies("from before")
    bucket.routes[bucket.object] = Reply(status=503)
    with pytest.raises(JournalLost):
        run_of(buyer, THREE_FILES)
    with pytest.raises(FileNotFoundError):
        default_storage.open("nothing")
