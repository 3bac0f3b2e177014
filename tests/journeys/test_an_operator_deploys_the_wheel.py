"""The wheel's code, as the processes of docker-compose.yml, with files in S3 and two workers that share no disk."""

import io
import zipfile

import httpx2

from benchmarks import mock_model
from tests.support import chaos, wheel
from tests.support.deployment import deployed
from tests.support.store import Customer, Store


def holdings(url, token):
    with Customer(url, token) as customer:
        runs = [run["id"] for run in customer.read("runs")["results"]]
        archives = [zipfile.ZipFile(io.BytesIO(customer.get(f"runs/{run}/archive").content)) for run in runs]
        told = [customer.read(f"runs/{run}/{part}") for run in runs for part in ("events", "receipt/signed")]
        return customer.read("wallet"), told, [{name: each.read(name) for name in each.namelist()} for each in archives]


def test_it_keeps_every_promise_under_chaos_and_its_backup_restores_to_another_store(tmp_path):
    python, backup = wheel.installed_in(tmp_path / "environment"), tmp_path / "backup.zip"
    with (
        mock_model.running(seconds=1, faults=0.1) as url,
        deployed(tmp_path / "d", chaos.settings(url), python=python) as there,
    ):
        done = chaos.Chaos(there, url, seed=1)
        assert "The ledger balances" in done.run(runs=16, buyers=1, seconds=8, calm_s=1)
        assert (len(done.faults), done.endings["completed"] > 0) == (6, True)
        assert all(map(there.has_a_pulse, ("scheduler", *chaos.WORKERS)))
        assert not there.has_a_pulse("worker-that-never-started")
        assert not list(there.folder.glob("*/files/blobs"))
        for page in ("/", "/static/site.js"):
            assert httpx2.get(there.url + page, trust_env=False).status_code == 200
        before = holdings(there.url, done.tokens[0])
        there.command("backup", backup)
        keys = {name: there.environment("desk")[name] for name in ("AGENTSTORE_VAULT_KEY", "AGENTSTORE_SECRET_KEY")}

    restored = Store(tmp_path / "restored", **mock_model.settings(url), **keys)
    (damaged := tmp_path / "damaged.zip").write_bytes(backup.read_bytes()[:-100])
    assert "is not a whole backup" in restored.command("restore", damaged).stderr
    assert restored.command("restore", backup).returncode == 0
    assert "already has data" in restored.command("restore", backup).stderr
    try:
        assert holdings(restored.start().url, done.tokens[0]) == before
        assert restored.command("audit").returncode == 0
    finally:
        restored.stop()
