import json
import os
import pty
import re
import signal
import subprocess
import threading
import zipfile
from contextlib import suppress

from agents_runtime.testing.model_server import Answer
from tests.support import manual
from tests.support.commands import AGENTSTORE, environment, model_settings
from tests.support.teams import ASKS_A_COLOUR, THREE_FILES, TIP_PROGRAM, company_reply
from tests.support.waiting import PATIENCE_S, until


class Terminal:
    def __init__(self, customer, *arguments):
        self._ours, theirs = pty.openpty()
        env = environment(**customer.settings, TERM="xterm", COLUMNS="100")
        argv = ["env", "--default-signal=INT", *AGENTSTORE, *arguments]  # a job in the background ignores Ctrl-C
        self.process = subprocess.Popen(argv, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self._shown = b""
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._ours, 65536):
                self._shown += chunk
        os.close(self._ours)

    def shows(self, text):
        return until(lambda: text in re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", self._shown.decode(errors="replace")))

    def type(self, line):
        os.write(self._ours, f"{line}\n".encode())


def test_a_team_is_bought_and_one_is_published_and_run_with_the_commands_in_the_docs(customer, model, tmp_path):
    model.script = company_reply
    done = manual.shell("remote.md", tmp_path, STORE=customer.url, TOKEN=customer.token)
    assert (tmp_path / "tips/main.py").read_text() == TIP_PROGRAM
    assert "main.py" in zipfile.ZipFile(tmp_path / "tips.zip").namelist()
    assert (tmp_path / "note/piece.md").exists()
    assert "is waiting for an operator's approval" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert [run["status"] for run in customer.read("runs")["results"]] == ["succeeded"] * 3


def test_the_api_is_used_with_the_commands_in_the_docs(store, customer, model, tmp_path):
    model.script, settings = company_reply, {"STORE": store.url, "TOKEN": customer.token}
    printed = manual.shell("api.md", tmp_path, **settings).stdout
    assert printed.startswith("id: 1\ndata: ")
    assert printed.endswith(TIP_PROGRAM)
    run = re.search(r'\{"run": "(.*)"\}$', manual.shell("triggers.md", tmp_path, **settings).stdout)[1]
    assert customer.result(run)["goal"] == "A tip calculator"
    metrics = manual.shell("observability.md", tmp_path, **settings, **store.settings).stdout
    assert 'agentstore_part_ready{part="database"} 1.0' in metrics


def test_a_terminal_asks_shows_a_meter_and_says_that_ctrl_c_leaves_the_run_going(customer, model):
    model.replies(Answer("Once upon a time", pause=(held := threading.Event())))
    terminal = Terminal(customer, "launch", customer.save(ASKS_A_COLOUR), "a goal", "--cap", "0.05", "--ask")
    terminal.shows("Answer with red or blue")
    terminal.type("green")
    terminal.type("blue")
    terminal.shows("$0.00 of $0.05, $")
    terminal.process.send_signal(signal.SIGINT)
    terminal.shows("The run goes on in the store")
    assert terminal.process.wait(PATIENCE_S) == 130
    run = json.loads(customer.command("stop", "last", "--json").stdout)
    assert customer.result(run["id"])["status"] == "stopped"
    held.set()


def test_a_script_is_told_of_a_question_answers_it_and_loses_no_file(customer, model, tmp_path):
    model.replies("a note")
    waiting = customer.command("launch", customer.save(ASKS_A_COLOUR), "a goal", "--cap", "1", "--ask", "--json")
    assert (waiting.returncode, json.loads(waiting.stdout)["question"]["text"]) == (1, "Which colour?")
    assert customer.command("answer", "last", "red").returncode == 0
    events = [json.loads(line) for line in customer.command("watch", "last", "--events").stdout.splitlines()]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    (mine := tmp_path / "note.txt").write_text("mine")
    assert "Add --force" in customer.command("download", "last", "--out", tmp_path).stderr
    assert mine.read_text() == "mine"
    refused = customer.command("launch", customer.save(THREE_FILES), "a goal", "--cap", "1", "--out", tmp_path)
    assert "is not an empty folder" in refused.stderr
    assert len(customer.read("runs")["results"]) == 1


def test_the_tutorial_leads_to_a_verified_run_and_a_listing(customer, model, tmp_path):
    model.script = company_reply
    done = manual.shell("creating.md", tmp_path, **customer.settings, **model_settings(model))
    assert "Verdict: verified" in done.stdout
    assert "is waiting for an operator's approval" in done.stdout
