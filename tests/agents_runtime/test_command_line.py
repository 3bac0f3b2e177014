import json
import signal
import subprocess
import threading

import pytest

from agents_runtime.cli import main
from agents_runtime.testing.model_server import Answer
from tests.support.commands import AGENTSTORE, agentstore, environment, model_settings
from tests.support.teams import THREE_FILES, company_reply, team
from tests.support.waiting import until


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def arguments(tmp_path, out, model, monkeypatch):
    for name, value in model_settings(model).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "team.yaml").write_text(THREE_FILES)
    return ["run", str(tmp_path / "team.yaml"), "写一个", "--out", str(out), "--json", "--cap", "1"]


@pytest.fixture
def run(arguments, capsys):
    def call(*more):
        status = main([*arguments, *more])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if printed.out else printed.err

    return call


def test_a_run_prints_one_object_and_leaves_its_files(run, model, out):
    model.replies("一", "2", "3")
    status, result = run("--accept", "grep -q 2 two.txt")
    assert (status, (out / "one.txt").read_text(encoding="utf-8")) == (0, "一")
    fixed = {
        "status": "succeeded",
        "stop_reason": "completed",
        "verdict": "verified",
        "cap_micros": 10**6,
        "spent_micros": 600,
    }
    assert result.items() >= {**fixed, "outputs": {"one": "一", "two": "2", "three": "3"}}.items()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({2: " "}, "goal is empty"),
        ({2: "x" * 8001}, "8,001 characters"),
        ({1: "sollo"}, "Did you mean 'solo'"),
        ({7: "0.0001"}, "too small for one model call"),
        ({7: "0"}, "more than zero"),
        ({7: "1,50"}, "--cap"),
    ],
)
def test_bad_input_exits_2_before_anything_happens(arguments, model, out, capsys, change, said):
    assert main([change.get(at, given) for at, given in enumerate(arguments)]) == 2
    assert said in capsys.readouterr().err
    assert (model.requests, out.exists()) == ([], False)


def test_a_run_that_reached_its_cap_continues_as_a_linked_run(run, model, out):
    model.replies(Answer("1", usage=(1000, 200)), "2", "3")
    status, result = run("--cap", "0.002")
    assert (status, result["status"], (out / "one.txt").exists()) == (1, "out_of_budget", True)
    assert "Add --resume" in run()[1]
    status, result = run("--resume")
    assert (status, result["spent_micros"], len(model.requests)) == (0, 400, 3)
    assert run("--resume") == (0, result)
    assert (out / ".agentstore" / "journal.1.jsonl").exists()


@pytest.mark.parametrize(("how", "exit_status"), [(signal.SIGKILL, -9), (signal.SIGINT, 1)])
def test_a_run_that_was_killed_or_stopped_resumes(arguments, run, model, out, how, exit_status):
    model.replies("1", Answer("lost", pause=threading.Event()), "2", "3")
    with subprocess.Popen([*AGENTSTORE, *arguments], env=environment(), stdout=subprocess.DEVNULL) as process:
        until(lambda: len(model.requests) == 2)
        assert "Another run is using" in run("--resume")[1]
        process.send_signal(how)
    assert process.returncode == exit_status
    with (out / ".agentstore" / "journal.jsonl").open("a") as journal:
        journal.write('{"key": "torn')
    assert run("--resume")[1]["outputs"] == {"one": "1", "two": "2", "three": "3"}
    assert len(model.requests) == 4


def test_resuming_another_goal_or_a_damaged_journal_is_refused(arguments, run, model, out):
    model.replies("1", "2", "3")
    run()
    arguments[2] = "something else"
    assert "another team or goal" in run("--resume")[1]
    with (out / ".agentstore" / "journal.jsonl").open("a") as journal:
        journal.write("nonsense\n")
    assert "this line is damaged" in run("--resume")[1]


def test_the_users_own_files_are_not_lost_or_written_through(run, model, out, tmp_path):
    out.mkdir()
    (out / "one.txt").write_text("mine")
    (out / "two.txt").symlink_to(tmp_path / "team.yaml")
    model.replies("1", "2", "3")
    run()
    assert (out / ".agentstore/replaced/1/one.txt").read_text() == "mine"
    assert ((out / "two.txt").read_text(), (tmp_path / "team.yaml").read_text()) == ("2", THREE_FILES)


def test_a_folder_is_not_changed_in_place_and_an_equal_file_keeps_its_mode(run, model, out):
    out.mkdir()
    (out / "one.txt").write_text("1")
    (out / "one.txt").chmod(0o600)
    assert "Give another --out" in run("--from", str(out))[1]
    model.replies("1", "2", "3")
    run()
    assert (out / "one.txt").stat().st_mode & 0o777 == 0o600


def test_validate_and_teams(tmp_path, capsys):
    path = tmp_path / "team.yaml"
    assert main(["validate", str(path)]) == 2
    path.write_text(THREE_FILES.replace("two, role: writer", "two, role: nobody"))
    assert main(["validate", str(path)]) == 2
    assert f"{path}:8: steps[1].role:" in capsys.readouterr().err
    assert main(["teams", "--json"]) == 0
    assert {"solo", "software-company"} <= {each["name"] for each in json.loads(capsys.readouterr().out)}
    path.write_text(THREE_FILES)
    assert main(["validate", str(path)]) == 0


def test_sandbox_passes_on_output_and_status_and_brings_back_only_plain_files(tmp_path):
    folder, outside = tmp_path / "work", tmp_path / "outside"
    folder.mkdir()
    outside.write_text("private")
    (folder / "link").symlink_to(outside)
    (folder / "old").write_text("old")
    script = (
        f"cat old link; rm old; mkdir d; echo new > d/new; echo x > link; ln -s {outside} leak; mkfifo pipe; exit 3"
    )
    done = agentstore("sandbox", "--dir", folder, "--", "sh", "-c", script)
    assert (done.returncode, done.stdout, "No such file" in done.stderr) == (3, "old", True)
    assert sorted(path.name for path in folder.rglob("*")) == ["d", "link", "new"]
    assert outside.read_text() == "private"


def test_sandbox_times_out(tmp_path):
    done = agentstore("sandbox", "--timeout", "0.5", "--dir", tmp_path, "--", "sleep", "600")
    assert (done.returncode, "limit on time" in done.stderr) == (124, True)


def test_a_verdict_is_for_the_check_that_was_given(run, model, out):
    model.replies("1", "2", "3")
    run("--accept", "false")
    journal = out / ".agentstore" / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:-2]))  # a crash before the check
    assert [run("--resume", "--accept", check)[1]["verdict"] for check in ("true", "false")] == ["verified", "failed"]


def test_with_no_store_only_a_built_in_team_is_hired(run, model, out, tmp_path):
    (tmp_path / "team.yaml").write_text(team("- {id: job, hire: {search: logos, cap: 0.5}}"))
    status, said = run()
    assert (status, "needs a store" in said, out.exists()) == (2, True, False)
    (tmp_path / "team.yaml").write_text(team("- {id: job, hire: {team: solo, cap: 0.5, into: solo}}"))
    model.script = company_reply
    status, result = run()
    assert (status, result["spent_micros"], list(result["files"])) == (0, 200 * len(model.requests), ["solo/main.py"])
