"""On a file system that really is too small."""

import json
import shlex
import subprocess

import pytest

from agents_runtime.sandbox import toolchain
from tests.support.commands import AGENTSTORE, agentstore, environment, model_settings
from tests.support.teams import THREE_FILES


@pytest.mark.parametrize("kib", [8, 20, 40], ids=["a file", "the journal", "the delivery"])
def test_a_run_says_that_the_disk_is_full_and_resumes_where_there_is_room(model, tmp_path, kib):
    model.script = lambda request: request.last[:3] * 1_000
    (tmp_path / "team.yaml").write_text(THREE_FILES)
    (small := tmp_path / "small").mkdir()
    order = ["run", str(tmp_path / "team.yaml"), "a goal", "--cap", "1", "--json", "--out"]
    script = f"{shlex.join([*AGENTSTORE, *order])} small; status=$?; cp -r small roomy; exit $status"
    argv = [
        toolchain.load().bwrap,
        "--dev-bind",
        "/",
        "/",
        "--size",
        str(kib * 1024),
        "--tmpfs",
        small,
        "sh",
        "-c",
        script,
    ]
    env = environment(**model_settings(model))
    full = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
    assert (full.returncode, "Traceback" in full.stderr) == (1, False)
    assert full.stderr.endswith("No space left on device. Put that right, then add --resume.\n")
    resumed = json.loads(agentstore(*order, tmp_path / "roomy", "--resume", **model_settings(model)).stdout)
    assert (resumed["status"], resumed["spent_micros"]) == ("succeeded", 600)
    assert (tmp_path / "roomy/three.txt").read_text() == "thi" * 1_000
