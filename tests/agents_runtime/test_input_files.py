"""File inputs, from the command line and in an inner team."""

import json
from pathlib import Path

import pytest

from agents_runtime.core.errors import BadInput
from agents_runtime.template.input_files import as_utf8, path_for
from agents_runtime.testing.model_server import Answer
from agents_runtime.workspace.files import clean_path
from tests.agents_runtime.test_terms import run  # noqa: F401
from tests.support.inputs import SURVEY
from tests.support.teams import team

GIVEN = ("--input", "topic=tea", "--input", "data=my answers.csv")


def test_a_file_lands_among_the_runs_files_and_outlasts_a_resume(run, model):  # noqa: F811
    Path("my answers.csv").write_bytes("tea,né\r\n".encode("utf-16"))
    model.replies(Answer(status=400), "Done.")
    assert run(SURVEY, *GIVEN, "--input", "count=02")["stop_reason"] == "provider_refused"
    Path("my answers.csv").write_text("other")
    assert "began with another data" in run(SURVEY, "--resume", *GIVEN)
    assert run(SURVEY, "--resume", "--input", "count=2.0")["status"] == "succeeded"
    assert "2 on tea from inputs/data/my_answers.csv: tea,né" in model.requests[1].text
    assert Path("out/inputs/data/my_answers.csv").read_bytes() == "tea,né\r\n".encode()


def test_it_joins_a_project_and_alone_is_not_one(run, model):  # noqa: F811
    lister = team('- {id: seen, value: "files | join"}') + "inputs: {code: {type: file}}"
    Path("test_old.py").write_text("def test_it():\n    assert 1 + 1 == 2\n")
    assert run(lister, "--input", "code=test_old.py")["outputs"] == {"seen": "inputs/code/test_old.py"}
    assert "Before the change" not in Path("out/.agentstore/journal.jsonl").read_text()

    Path("project").mkdir()
    Path("project/a.txt").write_text("a")
    Path("b.txt").write_text("b")
    both = run(lister, "--input", "code=b.txt", "--from", "project", out="both")
    assert list(both["files"]) == ["a.txt", "inputs/code/b.txt"]


@pytest.mark.parametrize(
    ("name", "size", "said"),
    [
        ("", 0, "data is required. Give a .csv or .tsv file of up to 1 MiB."),
        ("gone.csv", None, "gone.csv is not a file"),
        ("a.txt", 1, "'a.txt' is not"),
        ("a.CSV", 0, "empty"),
        ("a.csv", 1024 * 1024 + 1, "larger than 1 MiB"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_before_anything_is_made(run, name, size, said):  # noqa: F811
    if name and size is not None:
        Path(name).write_bytes(b"x" * size)
    assert said in run(SURVEY, "--input", "topic=tea", *(["--input", f"data={name}"] if name else []))
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("../../etc/passwd", "passwd"),
        ("C:\\Users\\me\\résumé (1).PDF", "résumé__1_.PDF"),
        (".git", "git"),
        ("..", "file"),
        ("-rf\x00\n.csv", "rf__.csv"),
        ("数" * 200 + ".csv", "数" * 32 + ".csv"),
    ],
)
def test_any_name_becomes_a_plain_path(name, kept):
    assert path_for("data", name) == clean_path(path_for("data", name)) == f"inputs/data/{kept}"


def test_a_file_of_any_other_kind_is_changed_only_if_it_is_text_with_a_byte_order_mark():
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert as_utf8("né".encode(encoding), name="a.py") == "né".encode()
    for content in (b"n\xe9", b"n\x00e\x00", b"\xff\xfe\x01", b"\xff\xfe\x01\x00\x00\x00", b"%PDF-\xff"):
        assert as_utf8(content, name="a.bin") == content


def test_plain_text_reads_the_same_however_it_was_saved_or_is_refused():
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32-le"):
        assert as_utf8("né,茶".encode(encoding), name="a.CSV") == "né,茶".encode()
    for content in ("né".encode("latin-1"), "茶,9".encode("gbk"), "中文,9".encode("utf-16-le")):
        with pytest.raises(BadInput, match=r"a\.csv is not UTF-8 text"):
            as_utf8(content, name="a.csv")


def test_a_fork_keeps_the_file_though_it_is_gone_from_the_disk(run, model):  # noqa: F811
    Path("my answers.csv").write_text("tea,9")
    model.replies("First.", "Second.")
    run(SURVEY, *GIVEN)
    Path("my answers.csv").unlink()
    forked = run(SURVEY, "--fork", "report", "--correction", "Shorter.")
    assert (forked["status"], list(forked["files"])) == ("succeeded", ["inputs/data/my_answers.csv", "report.md"])
    assert all(text in model.requests[1].text for text in ("my_answers.csv: tea,9", "Shorter."))


def test_typed_text_and_a_files_text_are_never_read_as_a_template(run, model):  # noqa: F811
    Path("a.csv").write_text("{% if %}{{ goal }}")
    model.replies("Done.")
    run(SURVEY, "--input", "topic={{ count }}", "--input", "data=a.csv")
    assert "3 on {{ count }} from inputs/data/a.csv: {% if %}{{ goal }}" in model.requests[0].text


async def test_an_inner_team_gets_typed_values_and_a_copy_of_a_file(bench):
    inner = (
        team('- {id: seen, value: "files | items if n > 1 else none"}')
        + "inputs: {n: {type: integer}, f: {type: file}}"
    )
    outer = team("""
        - {id: given, text: tea, writes: given.txt}
        - {id: private, text: x, writes: private.txt}
        - {id: good, team: "{{ inner }}", inputs: {n: 2, f: given.txt}}
        - {id: bad, team: "{{ inner }}", inputs: {n: 2, f: gone.txt}}
    """)
    outputs = (await bench.run(f"{outer}facts: {json.dumps({'inner': inner})}")).outputs
    assert [path for path, _ in outputs["good"]["outputs"]["seen"]] == ["given.txt"]
    assert (outputs["bad"]["failed"], "has none at 'gone.txt'" in outputs["bad"]["problem"]) == ("invalid", True)
