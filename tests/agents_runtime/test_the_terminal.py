"""`run` asks its questions at a terminal."""

import json
import os
import pty
import subprocess

import pytest

from tests.support.commands import AGENTSTORE, environment, model_settings
from tests.support.waiting import PATIENCE_S

TEAM = """
format: 1
name: asks-everything
roles:
  writer: {instructions: You write.}
steps:
  - {id: line, role: writer, ask: A line}
  - id: plan
    role: writer
    ask: A plan
    returns: {type: object, required: [days, rush], properties: {days: {type: integer}, rush: {type: boolean}}}
  - {id: colour, role: writer, question: "Which?", kind: choose, options: [red, blue]}
  - {id: go, role: writer, question: "Go on?", kind: approve}
  - {id: copy, role: writer, question: Edit it, kind: edit, draft: A dull draft}
  - {id: logo, role: writer, question: "A logo?", kind: upload, saves: logo.txt}
"""
END_OF_INPUT = "\x04"


@pytest.fixture
def run(model, tmp_path):
    (tmp_path / "team.yaml").write_text(TEAM)
    (tmp_path / "mine.txt").write_text("A logo")

    def run(typed, *flags):
        argv = [*AGENTSTORE, "run", "team.yaml", "a goal", "--cap", "1", "--out", "out", "--json", *flags]
        settings = environment(**model_settings(model), VISUAL="sed -i s/dull/fine/")
        keyboard, terminal = pty.openpty()
        try:
            os.write(keyboard, typed.encode())
            done = subprocess.run(
                argv, stdin=terminal, capture_output=True, cwd=tmp_path, env=settings, timeout=PATIENCE_S, check=False
            )
        finally:
            os.close(keyboard)
            os.close(terminal)
        return json.loads(done.stdout), done.stderr.decode()

    return run


def test_every_kind_is_asked_at_the_terminal_and_breaking_off_leaves_the_run_waiting(run, tmp_path):
    ended, shown = run(f"One\\\nTwo\nyes\nsoon\n3\n2\ngreen\n2\n{END_OF_INPUT}", "--ask", "--person", "writer")
    assert (ended["status"], ended["question"]["kind"]) == ("waiting", "approve")
    assert "Give a whole number" in shown
    assert "Choose one of: red, blue" in shown

    ended, _ = run("1\nQuickly\nyes\nmissing.txt\nmine.txt\n", "--resume")
    assert ended["outputs"] == {
        "line": "One\nTwo",
        "plan": {"days": 3, "rush": False},
        "colour": "blue",
        "go": {"approved": True, "comment": "Quickly"},
        "copy": "A fine draft",
        "logo": "logo.txt",
    }
    assert (tmp_path / "out/logo.txt").read_text() == "A logo"
