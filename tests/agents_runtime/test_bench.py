"""`agentstore bench` on a scripted model, where each call costs 200 micros."""

import json
import os
import signal
import threading
from pathlib import Path

import pytest

from agents_runtime import cli
from agents_runtime.evals import reading
from agents_runtime.evals.suite import Suite
from agents_runtime.testing.model_server import Answer
from tests.support import tool_solutions
from tests.support.commands import model_settings
from tests.support.suites import CANARY, TEAM, as_human_eval, solution, solving
from tests.support.waiting import PATIENCE_S


@pytest.fixture
def command(model, tmp_path, monkeypatch, capsys):
    for name, value in model_settings(model).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    Path("suite.jsonl").write_bytes(as_human_eval())
    Path("team.yaml").write_text(TEAM)
    model.script = solving(2, 4)

    def run(*more, team="team.yaml"):
        status = cli.main(["bench", team, "--suite", "suite.jsonl", "--out", "out", *more])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in more and out else out, err

    return run


def test_a_team_is_scored_by_checks_that_it_never_sees(command, model):
    status, report, _ = command("--json")
    assert (status, report["passed"], report["total"], report["spent_micros"]) == (0, 2, 3, 600)
    assert (report["failures"], report["cost_per_success_micros"]) == ({"wrong_result": 1}, 300)
    assert [each["passed"] for each in report["results"]] == [True, False, True]
    kept = [path.read_text() for path in Path("out").rglob("*") if path.is_file()]
    assert any("def times_2" in text for text in kept)
    assert not any(CANARY in text for text in [*kept, *(request.text for request in model.requests)])


def test_as_many_cases_run_at_once_as_are_asked_for(command, model):
    Path("suite.jsonl").write_bytes(as_human_eval(range(2, 7)))
    everyone = threading.Barrier(5, timeout=PATIENCE_S)
    model.script = lambda request: (everyone.wait(), solving(2)(request))[1]
    assert (command("--json", "--at-once", "5")[1]["total"], everyone.broken) == (5, False)


def test_teams_stand_side_by_side_and_a_finished_case_is_not_paid_for_twice(command, model):
    command()
    model.script = solving(2)
    _, table, _ = command("--against", "solo")
    assert "2 of 3 (67%) 1 of 3 (33%)" in " ".join(table.split())
    assert "Against solo: 1 gained and 0 lost. Chance could explain that" in table
    assert len(model.requests) == 6


def test_a_case_starts_only_with_its_whole_cap_and_the_batch_goes_on_later(command):
    status, report, said = command("--json", "--case-cap", "0.01", "--cap", "0.0102")
    assert (status, report["total"], report["spent_micros"], "does not cover another" in said) == (1, 2, 400, True)
    assert command("--json", "--case-cap", "0.01", "--cap", "0.0102")[1]["total"] == 2
    status, report, _ = command("--json", "--case-cap", "0.01", "--cap", "0.0104")
    assert (status, report["total"], report["spent_micros"]) == (0, 3, 600)


def test_an_outage_is_no_failure_of_the_teams_and_its_finished_calls_are_kept(command, model):
    Path("team.yaml").write_text(TEAM + "  - {id: note, role: coder, ask: Say done.}\n")
    model.replies(solution(2))
    status, report, _ = command("--json", "--limit", "1")
    assert (status, report["total"], report["unfinished"][:6]) == (1, 0, "Own/2:")
    model.replies("Done.")
    status, report, _ = command("--json", "--limit", "1")
    assert (status, report["passed"], report["spent_micros"]) == (0, 1, 400)


def test_ctrl_c_stops_the_batch_and_scores_nothing_that_it_cut(command, model):
    def interrupted(request):
        os.kill(os.getpid(), signal.SIGINT)
        return Answer(solution(2), pause=released)

    model.script, released = interrupted, threading.Event()
    status, report, said = command("--json", "--limit", "1")
    released.set()
    assert (status, report["total"], "It was stopped. Go on with --out out" in said) == (1, 0, True)


def test_a_draft_that_a_gate_sent_back_counts_as_caught(command, model):
    check = "check: {run: 'python -c \"from main import *; assert times_2(1)\"'}, review: {by: coder}"
    Path("team.yaml").write_text(TEAM.replace("writes: main.py", f"writes: main.py, {check}"))
    verdicts = [json.dumps({"verdict": each, "reasons": ["Hm."]}) for each in ("return", "approve")]
    wrong = [solution(2).replace("2 * n", each) for each in ("0", "n", "2")]
    model.replies(wrong[0], wrong[1], verdicts[0], wrong[2], verdicts[1])
    report = command("--json", "--limit", "1")[1]
    assert [report[name] for name in ("failing_drafts", "caught_by_checks", "caught_by_review")] == [3, 1, 1]


def test_only_cases_of_one_series_share_a_memory(command, model):
    cases = [
        {"id": name, "goal": f"times_2 {name}", "series": series, "function": {"name": "f", "tests": "assert f()"}}
        for name, series in [("first", "s"), ("alone", ""), ("second", "s")]
    ]
    Path("suite.jsonl").write_text(json.dumps({"name": "own", "cases": cases}))
    steps = """
  - {id: known, recall: times_2}
  - {id: code, role: coder, ask: "Task: {{ goal }} Known: {{ known }}", writes: main.py}
  - {id: keep, remember: "Once did {{ goal }}"}
"""
    Path("team.yaml").write_text(TEAM.partition("steps:")[0] + "memory: {}\nsteps:" + steps)
    assert command()[0] == 0
    tasks = [each.last for each in model.requests if each.last.startswith("Task")]
    assert {task.split()[2]: "Once did" in task for task in tasks} == {"first": False, "alone": False, "second": True}
    assert not list(Path(os.environ["AGENTSTORE_HOME"]).glob("memories*"))
    assert "began with another --every" in command("--every", "2")[2]


def test_the_calls_of_a_hired_team_count_as_the_employers(command):
    hire = "steps: [{id: job, hire: {team: solo, cap: 0.10}}]"
    Path("team.yaml").write_text(TEAM.partition("steps:")[0] + hire)
    _, report, said = command("--json", "--limit", "1")
    assert report, said
    assert (report["spent_micros"], report["calls"], report["tokens_out"] > 0) == (200, 1, True)


def test_a_skill_is_given_repaired_and_carried_along_its_series(command, model):
    cases = {case.id: case for case in reading.built_in("tool-making").cases}
    chosen = [cases[name] for name in ("longest-word", "csv-01-clean", "csv-02-more-rows")]
    Path("suite.jsonl").write_text(Suite(name="some", cases=chosen).model_dump_json())

    def script(request):
        case = next(case for case in chosen if case.goal in request.text)
        name = "total_amount" if case.series else "longest_word"
        if "Write the Python function" in request.text:
            return tool_solutions.function_for(case).replace("solve", name)
        if "Specify a Python function" in request.text:
            parameters = [{"name": "text", "type": "string"}]
            return json.dumps({"name": name, "description": "Adds up a column.", "parameters": parameters})
        return json.dumps({"value": case.files["data.csv"]} if "Copy the value" in request.text else {"name": name})

    model.script = script
    status, table, said = command("--input", "size=smallest", team="skill-factory")
    words = " ".join(table.split())
    assert (status, "Passed 3 of 3" in words, "With size=smallest" in words) == (0, True, True), said
    assert "csv-01-clean passed, $0.0006, 3 calls csv-02-more-rows passed, $0.0004, 2 calls" in words
    (repaired,) = Path("out").rglob("longest_word.json")
    assert [each["version"] for each in json.loads(repaired.read_text())] == [1, 2]
    assert "began with another --input" in command(team="skill-factory")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cap", "0.1"], "less than the $0.50 that one case sets aside"),
        (["--case-cap", "0.000001"], "too small for one model call"),
        (["--case-cap", "lots"], "--case-cap:"),
        (["--against", "picky.yaml"], "cannot be measured"),
        (["--suite", "nothing"], "neither a file nor a built-in suite"),
        (["--input", "size=smallest"], "no team here has an input 'size'"),
        (["--against", "autopilot", "--input", "size=tiny"], "smallest"),
        (["--at-once", "65"], "at most 64"),
        (["--out", "."], "holds other files"),
    ],
)
def test_a_batch_that_could_not_work_is_refused_before_any_call(command, model, arguments, cause):
    Path("picky.yaml").write_text(TEAM + "inputs: {tone: {type: text}}")
    status, _, said = command(*arguments)
    assert (status, cause in said, model.requests) == (2, True, []), said


def test_results_under_other_conditions_are_not_mixed(command):
    command("--limit", "1")
    assert "began with another --case-cap" in command("--case-cap", "0.2")[2]
    Path("suite.jsonl").write_bytes(as_human_eval((5,)))
    assert "began with another suite" in command()[2]
