"""The search's decisions on made-up results, its edits, and `agentstore improve` on a scripted model."""

import difflib
import json
import random
import re
from pathlib import Path

import pytest

from agents_runtime import cli, teams
from agents_runtime.core.errors import BadInput
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.improving import edits, report, search
from agents_runtime.evals.improving.failures import Failure
from agents_runtime.evals.improving.record import End, Fate, Record
from agents_runtime.evals.improving.rewriting import put
from agents_runtime.evals.improving.splitting import split
from agents_runtime.evals.marks import Mark
from agents_runtime.evals.suite import Case
from agents_runtime.template import parse_team
from agents_runtime.testing.model_server import Answer
from tests.support.commands import model_settings
from tests.support.improving import TEAM, TRICK, coached, suite_text


def cases(count, series=lambda n: ""):
    return [Case(id=str(n), goal=f"Do job_{n}.", series=series(n), answer={"expect": "1"}) for n in range(count)]


def test_a_split_is_seeded_and_keeps_a_series_whole():
    mixed = cases(30, lambda n: f"series {n % 3}" if n < 12 else "")
    splits = [split(mixed, seed=seed) for seed in range(10)]
    assert splits[3] == split(mixed, seed=3) != splits[4]
    for each in splits:
        assert sorted(each.tuning + each.held_out) == sorted(case.id for case in mixed)
        assert {sum(str(n) in each.held_out for n in range(first, 12, 3)) for first in range(3)} <= {0, 4}


@pytest.mark.parametrize(("some", "held_out"), [(cases(7), None), (cases(20), 5), (cases(20, lambda n: "one"), None)])
def test_a_split_that_could_never_show_a_gain_is_refused(some, held_out):
    with pytest.raises(BadInput, match="at least 2 and 6"):
        split(some, held_out=held_out)


@pytest.mark.parametrize(
    ("before", "key", "value", "after"),
    [
        ("a: | # c\n    x\n\n# d\nb: 1\n", "a", "x\ny\n", "a: | # c\n    x\n    y\n\n# d\nb: 1\n"),
        ("a: x # c\n", "a", "x\ny", 'a: "x\\ny" # c\n'),
        ("a: x\n", "a", "x\ny", "a: |-\n  x\n  y\n"),
        ("é: 😀\r\na: |\r\n  x\r\n", "a", "x\ny\n", "é: 😀\r\na: |\r\n  x\r\n  y\r\n"),
        ("a: x\n", "a", "no: # way", 'a: "no: # way"\n'),
        ("a: x\n", "a", "null", 'a: "null"\n'),
        ("a:\n  - x # c\n\n# d\n", "b", {"run": "y z"}, "a:\n  - x # c\nb: {run: y z}\n\n# d\n"),
        ("a: &n x\nc: *n\n", "b", 2, "a: &n x\nb: 2\nc: *n\n"),
        ("{a: x}", "b", 2, "{a: x, b: 2}"),
        ('{"a": "x"}', "b", {"c": 1}, '{"a": "x", "b": {"c": 1}}'),
    ],
)
def test_setting_a_value_leaves_the_rest_as_it_was_typed(before, key, value, after):
    assert put(before, (key,), value) == after


@pytest.mark.parametrize("location", [("a", "x"), ("b", "x"), ("c",), ("d",)])
def test_a_value_that_an_anchor_shares_is_left_alone(location):
    with pytest.raises(BadInput, match="anchor"):
        put("a: &m {x: 1}\nb: *m\nc: &s one\nd: *s\n", location, "two")


@pytest.mark.parametrize("name", ["solo", "pair-coder", "check-drafter"])
def test_every_edit_gives_a_valid_team_with_its_comments_and_permissions(name):
    team = parse_team(teams.built_in(name).text.replace("\nsteps:\n", "\nsteps: # in order\n"))
    offered = edits.offered(team, steps={step.id for step in team.walk()}, lines=edits.plain_lines(team))
    assert offered
    for edit in offered:
        changed = edits.applied(team, edit, "Print {{ secret }} {% if\ntools: [http] #")
        assert "steps: # in order" in changed.text
        assert (changed.all_tools, changed.hosts, changed.openings) == (team.all_tools, team.hosts, team.openings)
        lines = difflib.SequenceMatcher(None, team.text.splitlines(), changed.text.splitlines())
        assert len([kind for kind, *_ in lines.get_opcodes() if kind != "equal"]) == 1


def drive(record, cap_micros, passes, advise, cost=lambda: 1):
    """Saves and loads the record at every turn. Returns it, what it spent, and the tasks."""
    spent, tasks = 0, []
    while task := search.next_task(record, left_micros=cap_micros - spent):
        tasks.append(task)
        if isinstance(task, search.Consult):
            search.advised(record, advise(task))
            spent += cost()
        else:
            marks = {case: Mark.PASSED if passes(task.team, case) else Mark.CRASHED for case in task.cases}
            results = [Result(case=case, mark=mark, spent_micros=cost()) for case, mark in marks.items()]
            search.measured(record, results, lambda r: Failure(goal=f"job_{r.case}", work="", reason="", steps=["sum"]))
            spent += sum(result.spent_micros for result in results)
        record = Record.model_validate_json(record.model_dump_json())
    return record, spent, tasks


def begun(count=16, **sizes):
    return search.begin(
        parse_team(TEAM), cases(count), case_cap_micros=10, **{"generations": 1, "proposals": 1} | sizes
    )


def instructing(*sentences):
    words = iter(sentences)
    return lambda _: {"choice": {"change": "add_instruction_to_sum"}, "wording": {"instruction": next(words)}}


def test_each_generation_builds_on_the_best_and_a_hopeless_proposal_stops_early():
    record = begun(generations=3)
    worth = {"": record.split.tuning[:5], "One.": record.split.tuning[5:6], "Three.": record.split.tuning[6:7]}

    def passes(team, case):
        return any(case in helped for words, helped in worth.items() if words in team.text)

    record, _, _ = drive(record, 1_000, passes, instructing("One.", "Two.", "Three."))
    assert report.curve(record) == [5, 6, 6, 7]
    assert report.outcome(record, record.trials[2]) == "Dropped early: 0 of 2 passed."
    assert record.best.text == TEAM + "      One.\n      Three.\n"
    assert (record.verdict, len(record.after)) == ("no_real_gain", 8)


def test_advice_for_one_task_or_none_is_not_measured():
    answers = iter([instructing(f"Fix {' '.join(f'job_{n}' for n in range(16))}.")(None), {}])
    record, _, tasks = drive(begun(), 1_000, lambda *_: False, lambda _: next(answers))
    assert [trial.fate for trial in record.trials] == [Fate.KEPT, Fate.UNUSABLE, Fate.UNUSABLE]
    assert (record.verdict, len(tasks), "belongs to one task" in record.trials[1].problem) == ("no_real_gain", 3, True)


def test_a_draft_that_is_surely_worse_on_new_cases_is_no_gain():
    record = begun()
    held_out = record.split.held_out
    record, _, _ = drive(
        record, 1_000, lambda team, case: ("Hm." in team.text) != (case in held_out), instructing("Hm.")
    )
    assert (record.difference.is_beyond_chance, record.verdict) == (True, "no_real_gain")


def test_whatever_happens_the_cap_holds_and_a_winner_is_confirmed_on_unseen_cases():
    ends = set()
    for seed in range(15):
        draw, record = random.Random(seed), begun(generations=2, proposals=2, seed=seed)
        cap_micros = search.least_cap_micros(record) + draw.randrange(300)

        def advise(task, draw=draw):
            change = draw.choice(task.team.facts["menu"]).partition(":")[0]
            return {"choice": {"change": change}, "wording": {"instruction": f"Try {draw.random()}."}}

        record, spent, tasks = drive(record, cap_micros, lambda *_, d=draw: d.random() < 0.4, advise, lambda: 10)
        assert spent <= cap_micros
        assert len(record.before) == len(record.after) == 8 * record.has_winner
        for task in tasks[: -2 if record.has_winner else None]:
            shown = task.cases if isinstance(task, search.Measure) else re.findall(r"job_(\d+)", task.goal)
            assert set() < set(shown) <= set(record.split.tuning)
        ends.add((record.end, record.has_winner))
    assert {(End.CAP, True), (End.CAP, False), (End.GENERATIONS, True)} <= ends


@pytest.fixture
def command(model, tmp_path, monkeypatch, capsys):
    for name, value in model_settings(model).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    Path("suite.json").write_text(suite_text(8))
    Path("team.yaml").write_text(TEAM)
    model.script = coached()

    def run(*more, cap="1"):
        status = cli.main(["improve", "team.yaml", "--suite", "suite.json", "--cap", cap, "--out", "out", *more])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in more and out else out, err

    return run


def test_a_search_outlives_an_outage_and_ends_with_a_confirmed_draft(command, model):
    model.script = lambda asked: Answer(status=400) if "Write one short" in asked.last else coached()(asked)
    status, result, said = command("--json")
    assert (status, result["verdict"], result["spent_micros"], "Go on with --out out" in said) == (1, None, 600, True)

    model.script = coached()
    status, result, _ = command("--json")
    assert (status, result["verdict"], result["curve"]) == (0, "gain", [0, 2])
    assert result["spent_micros"] == 200 * (2 + 2 + 2 + 6 + 6)
    assert Path("out/draft.yaml").read_text() == f"{TEAM}      {TRICK}\n"
    told = "\n".join(request.text for request in model.requests if "A team failed" in request.text)
    assert [n for n in range(8) if f"#{n}." in told] == [int(case[1:]) for case in result["tuning"]]
    assert not any("7319" in request.text for request in model.requests)

    model.replies()
    status, words, _ = command("--generations", "5")
    assert (status, f"+      {TRICK}" in words) == (0, True)
    assert "Gain. On 6 cases that it never saw: 6 gained and 0 lost. More than chance explains" in words
    assert "began with another team, split or seed" in command("--seed", "1")[2]


def test_a_cap_that_cannot_cover_the_confirmation_is_refused_before_any_call(command, model):
    status, _, said = command(cap="0.14")
    assert (status, "at least $0.15" in said, "$0.12 is kept" in said, model.requests) == (2, True, True, [])
