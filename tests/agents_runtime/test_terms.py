"""Inputs, checks, starting files, questions and forks, from the command line. Every reply is scripted."""

import json
from pathlib import Path

import pytest

from agents_runtime import teams
from agents_runtime.cli import main
from agents_runtime.engine import changes
from agents_runtime.engine.order import Order
from agents_runtime.engine.terms import Terms
from agents_runtime.template import parse_team
from agents_runtime.testing.model_server import Answer
from tests.support.commands import model_settings
from tests.support.orders import BRANCHING, CHANGER, CHOOSY, CURIOUS, TWO_QUESTIONS, branching_reply, prints, zipped
from tests.support.teams import team

SAYS_HELLO = "commands:\n  - python main.py | grep -q hello  # SECRET\n  - 'true # SECRET'\n"


@pytest.fixture
def run(tmp_path, model, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, value in model_settings(model).items():
        monkeypatch.setenv(name, value)

    def call(template, *more, goal="greet", out="out"):
        """The result, or what was said in refusing."""
        Path("team.yaml").write_text(template)
        status = main(["run", "team.yaml", goal, "--out", out, "--json", "--cap", "1", *more])
        printed = capsys.readouterr()
        call.said = printed.err
        return printed.err if status == 2 else json.loads(printed.out)

    return call


def test_inputs_and_checks_are_kept_when_a_run_is_resumed(run, model):
    Path("checks.yaml").write_text(SAYS_HELLO)
    model.replies(Answer(status=400), prints("hello"))
    assert run(CHOOSY, "--input", "tone=warm", "--checks", "checks.yaml")["stop_reason"] == "provider_refused"
    assert "began without tone=plain" in run(CHOOSY, "--resume", "--input", "tone=plain")
    assert run(CHOOSY, "--resume")["verdict"] == "verified"
    assert "Verdict: " in run.said
    assert "in a warm tone" in model.requests[1].text

    Path("checks.json").write_text('{"commands": ["false"]}')
    assert run(CHOOSY, "--resume", "--checks", "checks.json")["verdict"] == "failed"
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("more", "checks", "said"),
    [
        (["--input", "tone"], "", "NAME=VALUE"),
        (["--input", "tone=worm"], "", "Did you mean 'warm'"),
        (["--input", "tune=warm"], "", "Did you mean 'tone'"),
        (["--input", "tone=warm", "--input", "tone=plain"], "", "two values"),
        (["--checks", "c"], "rows:\n  - run: a\n    expects: b\n", "c:3: rows[0].expects: is not a known key"),
        (["--checks", "c"], "commands:\n  - a\n  - ' '\n", "c:3: commands[1]:"),
        (["--checks", "c"], "commands:\n  - echo 'a\xa0b'\n  - echo\xa0a\n", "c:3: commands[1]: holds a no-break"),
        (["--checks", "c"], "rows: []", "would pass anything"),
        (["--checks", "missing"], "", "cannot be read"),
        (["--from", "missing"], "", "not a folder, a zip or a PDF"),
        (["--from", "c"], "text", "not a zip file"),
        (["--answer", "blue"], "", "Add --resume"),
        (["--resume", "--answer", "blue"], "", "holds no run"),
        (["--fork", "code"], "", "go together"),
        (["--fork", "code", "--correction", "x"], "", "holds no run"),
        (["--drop-old-checks"], "", "Add --from"),
    ],
)
def test_bad_terms_are_refused_before_anything_happens(run, model, more, checks, said):
    Path("c").write_text(checks, encoding="utf-8")
    assert said in run(CHOOSY, *more)
    assert (model.requests, Path("out").exists()) == ([], False)


def test_a_team_starts_from_a_folder_but_never_sees_the_checks_in_it(run, model):
    test = "def test_it():\n    assert 'SECRET'\n"
    for path, text in {"notes.txt": "mine", "copy.py": test, ".env": "SECRET", "node_modules/a/b.js": "SECRET"}.items():
        Path("old", path).parent.mkdir(parents=True, exist_ok=True)
        Path("old", path).write_text(text)
    Path("old/checks.json").write_text(json.dumps({"tests": {"test_hidden.py": test}}))
    Path("old/link").symlink_to("checks.json")
    model.replies(prints("hello"))
    assert set(run(CHANGER, "--from", "old", "--checks", "old/checks.json")["files"]) == {"main.py", "notes.txt"}
    assert "notes.txt=mine" in model.requests[0].text
    assert "SECRET" not in model.requests[0].text
    assert all(name in run.said for name in ("checks.json (your hidden checks)", "copy.py", "link", "node_modules"))


def test_a_team_starts_from_a_zip(run, model):
    Path("old.zip").write_bytes(zipped({"project/notes.txt": "mine"}))
    model.replies(prints("hello"))
    assert run(CHANGER, "--from", "old.zip")["status"] == "succeeded"
    assert Path("out/notes.txt").read_text() == "mine"


def test_a_change_inherits_goals_and_checks_unless_it_is_meant_to_alter_them(run, model):
    Path("checks.yaml").write_text(SAYS_HELLO)
    model.replies(prints("hello"), prints("bye"), prints("bye"))
    run(CHANGER, "--checks", "checks.yaml")
    Path("checks.yaml").rename("out/kept-here.yml")
    assert run(CHANGER, "--from", "out", goal="leave", out="second")["stop_reason"] == "acceptance_failed"
    assert run(CHANGER, "--from", "out", "--drop-old-checks", goal="leave", out="third")["status"] == "succeeded"
    assert all(word in model.requests[1].text for word in ("leave after", "greet", "print('hello')"))
    assert not any("SECRET" in request.text for request in model.requests[:2])


def test_a_long_line_of_changes_keeps_the_first_goal_and_the_latest():
    terms = Terms()
    for number in range(10):
        terms = changes.following(Order(parse_team(CHANGER), f"{number}" * 8000, 1, terms=terms), Terms())
    assert [goal[0] for goal in terms.earlier_goals] == list("056789")
    assert sum(map(len, terms.earlier_goals)) < 10_000


def test_a_run_waits_for_an_answer_only_if_the_buyer_offered_one(run, model):
    model.script = lambda request: "done"
    assert run(CURIOUS, out="alone")["status"] == "succeeded"
    assert "would have asked" in run.said

    waiting = run(CURIOUS, "--ask")
    assert (waiting["status"], waiting["question"]["text"]) == ("waiting", "Which <b>colour</b>?")
    assert run(CURIOUS, "--resume") == waiting
    assert "answer is empty" in run(CURIOUS, "--resume", "--answer", " ")
    result = run(CURIOUS, "--resume", "--answer", "{{ blue }}")
    assert (result["status"], result["spent_micros"]) == ("succeeded", 400)
    assert "paint it {{ blue }}" in model.requests[-1].text
    assert "not waiting" in run(CURIOUS, "--resume", "--answer", "red")


def test_questions_from_parallel_branches_are_answered_in_turn(run, model):
    model.replies("done")
    assert run(TWO_QUESTIONS, "--ask")["question"]["step"] == "both/colour"
    assert run(TWO_QUESTIONS, "--resume", "--no-answer")["question"]["step"] == "both/size"
    outputs = run(TWO_QUESTIONS, "--resume", "--answer", "big")["outputs"]
    assert (outputs["colour"], outputs["size"]) == (None, "big")


@pytest.mark.parametrize(
    ("step", "paid_for"),
    [("both/left", {"left", "sum"}), ("both/right", {"right", "aside"}), ("aside", {"aside"})],
)
def test_a_fork_pays_only_for_the_steps_that_the_correction_changes(run, model, capsys, step, paid_for):
    model.script = branching_reply
    run(BRANCHING)
    main(["steps", "out", "--json"])
    assert step in [each["key"] for each in json.loads(capsys.readouterr().out)]
    assert "has no step 'nope'" in run(BRANCHING, "--fork", "nope", "--correction", "LOUDER")
    forked = run(BRANCHING, "--fork", step, "--correction", "LOUDER")
    assert {name for name, text in forked["outputs"].items() if name != "both" and "LOUDER" in text} == paid_for
    assert (forked["spent_micros"], len(model.requests)) == (200 * len(paid_for), 5 + len(paid_for))


def test_a_fork_of_a_fork_keeps_the_first_correction_and_what_was_paid_for(run, model):
    model.script = branching_reply
    run(BRANCHING)
    run(BRANCHING, "--fork", "both/left", "--correction", "LOUDER")
    again = run(BRANCHING, "--fork", "plan", "--correction", "which changes nothing")
    assert (again["spent_micros"], Path("out/sum.txt").read_text()) == (200, "sum LOUDER")


def test_a_fork_takes_away_the_files_that_it_no_longer_delivers(run, model):
    naming = team("""
        - {id: name, role: writer, ask: name it}
        - {id: text, role: writer, ask: write it, writes: "{{ name }}"}
    """)
    model.replies("a.txt", "one", "b.txt", "two", "c.txt", "three")
    run(naming)
    run(naming, "--fork", "name", "--correction", "another")
    Path("out/b.txt").write_text("edited")
    run(naming, "--fork", "name", "--correction", "a third")
    assert sorted(path.name for path in Path("out").glob("*.txt")) == ["b.txt", "c.txt"]


@pytest.mark.parametrize(
    ("goal", "program"), [("Count a graph's nodes", "python main.py"), ("Add, in JavaScript", "node main.js")]
)
def test_checks_are_drafted_for_the_language_that_the_goal_names(run, model, goal, program):
    model.replies(json.dumps({"cases": [{"arguments": "1 2", "prints": "3"}]}))
    result = run(teams.built_in("check-drafter").text, goal=goal)
    assert (result["status"], result["outputs"]["program"]) == ("succeeded", program)
    assert f"`{program} ARGUMENTS`" in model.requests[0].text
