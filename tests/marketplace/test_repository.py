"""The repository of a run, read by the real git. The model's replies are scripted."""

import io
import os
import shutil
import subprocess
import zipfile

import pytest

from agents_runtime.core.outcome import StopReason
from agents_runtime.engine.terms import Terms
from marketplace.runs import files, leases, queries, recording, repository, services, versions
from tests.support import runs
from tests.support.carrying import carried, run_of
from tests.support.pages import STUDIO, studio_reply
from tests.support.teams import team, verdict


@pytest.fixture
def unpacked(buyer, tmp_path):
    """Gives a run's `git`, once its repository has proved sound, clean and equal to the delivery."""
    if not shutil.which("git"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No git.")

    def unpack(run):
        folder = tmp_path / run.pk.hex
        zipfile.ZipFile(io.BytesIO(buyer.browser.get(f"/runs/{run.pk}/repository").content)).extractall(folder)

        def git(*arguments):
            alone = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
            return subprocess.check_output(["git", *arguments], cwd=folder, env=alone, stderr=subprocess.STDOUT)

        assert (git("fsck", "--strict"), git("status", "--porcelain", "--ignored")) == (b"", b"")
        paths = git("ls-tree", "-rz", "--name-only", "HEAD").decode().split("\0")[:-1]
        delivery = {path: files.read(file) for path, file in queries.files(run).items()}
        assert {path: git("cat-file", "blob", f"HEAD:{path}") for path in paths} == delivery
        return lambda *arguments: git(*arguments).decode().splitlines()

    return unpack


def written(buyer, contents):
    lease, run = leases.claim(runs.launch(buyer).pk)
    for path, content in contents.items():
        runs.write_file(lease, path, content)
    recording.close_without_running(leases.locked(lease), StopReason.STOPPED, "")
    run.refresh_from_db()
    return run


def test_each_step_that_changed_files_is_a_commit_by_its_role(buyer, model, unpacked):
    model.script = studio_reply
    git = unpacked(run_of(buyer, STUDIO))
    assert sorted(git("log", "--format=%an: %s")) == [
        *("Coder: Write a.py", "Coder: Write a.py, round 2", "Coder: Write lib/b.py", "Coder: Write lib/c.py"),
        *("Planner: Explain", "Planner: Write the design", "Scripted studio: Launcher"),
    ]
    assert git("ls-tree", "HEAD", "run.sh")[0].startswith("100755")


def test_a_rejected_round_is_in_the_history_and_not_in_the_delivery(buyer, model, unpacked):
    steps = """
        - id: outer
          steps:
            - id: work
              title: Work
              steps:
                - {id: name, role: writer, ask: name}
                - {id: named, role: writer, ask: write, writes: "{{ name }}"}
                - {id: notes, role: writer, ask: write, writes: notes.txt}
              review: {by: critic, rounds: 1, keep: first, otherwise: continue}
    """
    model.replies(
        "lib", "1", "first", verdict("return", "No."), "lib/a.txt", "2", "second", verdict("return", "Worse.")
    )
    run = run_of(buyer, team(steps))
    git = unpacked(run)
    assert (list(queries.files(run)), git("show", "HEAD:notes.txt")) == (["lib", "notes.txt"], ["first"])
    assert any("undo work that was not kept" in subject for subject in git("log", "--format=%s"))
    assert "+second" in git("log", "-p")

    notes = versions.by_path(versions.of(run))["notes.txt"]
    assert [(each.origin, [judged.event.reasons for judged in each.judgements]) for each in notes] == [
        ("written", [["No."]]),
        ("written", [["Worse."]]),
        ("restored", []),
    ]
    assert "Written, but not kept" in buyer.browser.get(f"/runs/{run.pk}/files/lib/a.txt").text


def test_a_check_is_shown_only_beside_the_files_that_it_ran_on(buyer, model):
    steps = """
        - id: work
          steps:
            - {id: a, text: good, writes: a.txt}
            - {id: b, text: bad, writes: b.txt}
          check: {run: "grep -l good *.txt | wc -l | sed 's/^/score: /'; ! grep -q bad *.txt", keep: best}
          repair:
            - {id: which, role: writer, ask: which}
            - {id: fix, role: writer, ask: fix, writes: "{{ which }}"}
    """
    model.replies("a.txt", "bad", "b.txt", "good")
    history = versions.by_path(versions.of(run_of(buyer, team(steps))))
    assert {path: [[j.event.passed for j in each.judgements] for each in history[path]] for path in history} == {
        "a.txt": [[False], [False], [True]],
        "b.txt": [[False], [True]],
    }


def test_a_change_and_its_fork_carry_the_first_runs_history(buyer, model, unpacked):
    model.replies("one", "two", "three")
    first = run_of(buyer, team("- {id: write, role: writer, ask: '{{ goal }}', writes: a.txt}"))
    change = carried(services.change(run=first, version=first.version, goal="more", cap_micros=100_000, terms=Terms()))
    fork = carried(services.fork(run=change, step="write", correction="again", cap_micros=100_000))
    [root] = unpacked(first)("rev-list", "HEAD")
    assert unpacked(change)("rev-list", "HEAD")[1:] == unpacked(fork)("rev-list", "HEAD")[1:] == [root]
    assert f'forked from <a href="/runs/{change.pk}">' in buyer.browser.get(f"/runs/{fork.pk}").text

    diff = buyer.browser.get(f"/runs/{change.pk}/files/a.txt?at={versions.of(change)[-1].seq}").text
    assert ('<del data-old="1">one' in diff, '<ins data-new="1">two' in diff) == (True, True)


def test_awkward_files_leave_the_repository_clean(buyer, unpacked):
    contents = {
        ".gitattributes": b"* text eol=lf ident\n",
        ".gitignore": b"*\n",
        "dos.txt": b"a\r\n$Id: x $\r\n",
        "记录 <b>.bin": b"\0\xff",
        "a-b": b"",
        "a/b": b"x",
        "a.b": b"y",
    }
    assert unpacked(written(buyer, contents))("log", "--format=%an") == ["Solo"]


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        ({}, "wrote no files"),
        ({"GIT~1/hooks/post-checkout": b"x"}, "cannot safely hold"),
        ({"a/.git. /config": b"x"}, "cannot safely hold"),
        ({"large": b"x" * 11}, "holds at most"),
    ],
)
def test_a_repository_that_cannot_be_made_is_refused_with_the_cause(buyer, monkeypatch, contents, said):
    monkeypatch.setattr(repository, "MAX_HISTORY_BYTES", 10)
    assert said in buyer.browser.get(f"/runs/{written(buyer, contents).pk}/repository", follow=True).text


def test_a_live_run_has_no_repository_yet(buyer):
    assert "still going" in buyer.browser.get(f"/runs/{runs.launch(buyer).pk}/repository", follow=True).text
