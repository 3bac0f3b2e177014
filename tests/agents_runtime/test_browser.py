"""`browse`, in the real Chromium in the real sandbox. Every address that a page reaches for is the test's own."""

import json
import os
import socket
from pathlib import Path

import pytest

from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.sandbox import chromium
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.sandbox.kit.browser import actions
from tests.support.commands import agentstore

DELIVERIES = Path(__file__).parents[1] / "support" / "deliveries"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1" + bytes(9) + b"\0\0\0\0IEND\xaeB`\x82"


@pytest.fixture
def browse():
    if not chromium.program():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium. Run `./dev doctor` for the remedy.")

    async def run(files, *steps, options=("--patience", "60")):
        wanted = json.dumps([dict(zip(("do", "target", "text"), step, strict=False)) for step in steps])
        command = Command(("browse", *options), wanted.encode(), SandboxLimits(timeout_s=200), browser=True)
        return await Bubblewrap().run(command, {path: text.encode() for path, text in files.items()})

    return run


def delivery(name):
    return {path.name: path.read_text(encoding="utf-8") for path in (DELIVERIES / name).iterdir() if path.is_file()}


async def test_2048_is_played_with_the_arrow_keys(browse):
    files = delivery("2048")
    files["index.html"] += "<script>Math.random = () => 0; board = newBoard(); draw()</script>"  # 2, 2 in the top row
    result = await browse(
        files, ("press", "", "ArrowLeft"), ("expect", "#score", "4"), ("reload",), ("expect", "", "Score 0 Best 4")
    )
    assert result.report().splitlines()[1:] == [
        'ok press "ArrowLeft"',
        'ok expect "4" in "#score"',
        "ok reload",
        'ok expect "Score 0 Best 4"',
        "Title: 2048",
        "Text: 2048 | Score 0 | Best 4 | 2 | 2 | Join equal tiles with the arrow keys. | New game",
        'Controls: button "New game"',
    ]
    assert (result.passed, result.screenshot[:4]) == (True, b"\x89PNG")


async def test_a_server_is_started_and_its_form_is_filled(browse):
    result = await browse(
        delivery("crm"),
        *(("type", "Name", "Zoë 李"), ("type", "email", "zoe@example.com"), ("click", "Add contact")),
        *(("open", "/"), ("expect", "", "Zoë 李")),
        options=("--serve", "python server.py", "--patience", "60"),
    )
    assert result.passed, result.report()


async def test_every_kind_of_target_gets_real_events(browse):
    page = """<link rel=icon href=missing.png><p id=log></p>
    <input placeholder="Your town" value=old> <label>Size <select><option>S<option>Large</select></label>
    <input type=date aria-label=When> <label><input type=checkbox> Gift</label>
    <button onclick="note(confirm('Sure?'))">10</button> <button onclick="note('one')">1</button>
    <a href=about:blank target=_blank>Help</a>
    <div style="margin-top: 3000px" class=far onmousedown="note(event.isTrusted)">far away</div>
    <script>
    const note = (text) => log.append(`${text};`);
    onkeydown = (event) => event.ctrlKey && note(`${event.code} ${event.keyCode} ${event.isTrusted}`);
    document.querySelectorAll = Array.prototype.filter = null;
    debugger;
    </script>"""
    result = await browse(
        {"index.html": page},
        *(("type", "your town", "Oslo"), ("type", "Size", "large"), ("type", "When", "2024-02-29"), ("click", "Gift")),
        *(("click", "1"), ("click", "10"), ("expect", "", "Sure?"), ("click", "div.far"), ("press", "", "Control+z")),
        *(("click", "Help"), ("open", "#end")),
    )
    assert result.passed, result.report()
    assert "Text: one;true;true;KeyZ 90 true;" in result.report()
    assert 'A dialog said "Sure?"' in result.report()
    assert 'choice "Size" = "Large", field "When" = "2024-02-29", checkbox "Gift" (checked)' in result.report()


async def test_errors_fail_the_page_and_the_host_is_out_of_reach(browse):
    with socket.create_server(("127.0.0.1", 0)) as host:
        address = f"http://127.0.0.1:{host.getsockname()[1]}/lib.js"
        page = f"<script src={address}></script><script src=gone.js></script><script src=app.js></script>"
        result = await browse({"index.html": page, "app.js": "console.error('bad', 1);\nPromise.reject(7);\ndraw();"})
        host.setblocking(False)
        with pytest.raises(BlockingIOError):
            host.accept()
    assert result.exit_status == 1
    assert {line.removeprefix("Error: ") for line in result.report().splitlines() if line.startswith("Error")} == {
        f"Could not load {address}: there is no network here, so use the project's own files and relative addresses",
        "Could not load /gone.js: the server responded with a status of 404 (File not found)",
        "console.error: bad 1 (app.js line 1)",
        "Uncaught 7 (app.js line 2)",
        "Uncaught ReferenceError: draw is not defined (app.js line 3)",
    }


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (("expect", "#score", "4"), 'FAILED expect "4" in "#score": It shows "48".'),
        (("click", "Secret"), 'FAILED click "Secret": Nothing visible on the page matches "Secret".'),
        (("open", "file:///workspace/index.html"), "Only this project's pages can be opened."),
    ],
)
async def test_a_failed_action_ends_the_visit_and_shows_the_page(browse, step, said):
    result = await browse({"index.html": "<p id=score>48</p><button hidden>Secret</button>"}, step, ("reload",))
    assert said in result.report()
    assert result.report().endswith("Actions not tried: 1.\nText: 48\nControls: (none)")
    assert (result.exit_status, bool(result.screenshot)) == (1, True)


async def test_a_page_that_loops_for_ever_is_given_up(browse):
    result = await browse({"index.html": "<script>while (true) {}</script>"}, options=("--patience", "1"))
    assert (result.exit_status, result.exceeded) == (1, None)
    assert "The page did not respond within 1 s. A script" in result.report()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "There is no index.html to open."),
        (("--serve", "sleep 600", "--patience", "0.2"), "The server did not listen within 0.2 s."),
        (
            ("--serve", "echo oops; exit 3"),
            "exit status 3, before it listened on $PORT.\nThe server's last output:\noops",
        ),
    ],
)
async def test_nothing_to_open_is_explained(browse, options, said):
    result = await browse({}, options=options)
    assert (result.exit_status, said in result.report(), result.screenshot) == (1, True, None)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (b"click Add", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 50_000, "not JSON"),
        (b'{"do": "reload"}', "not a list"),
        (b'[{"do": "reload"}, "click"]', "Action 2 is not an object"),
        (b'[{"do": "hover"}]', 'Action 1 has "do": "hover"'),
        (b'[{"do": "click", "on": "Add"}]', 'unknown key "on"'),
        (b'[{"do": "click", "target": ""}]', 'needs a "target"'),
        (b'[{"do": "type", "text": ["a"]}]', '"text" that is not text'),
        (b'[{"do": "press", "text": "Any"}]', 'unknown key "Any"'),
        (json.dumps([{"do": "reload"}] * 101).encode(), "the most is 100"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_actions_are_explained(source, said):
    with pytest.raises(actions.BadActions, match=said):
        actions.parse(source)


def test_actions_are_read_as_a_small_model_means_them():
    source = b'[{"do": "Click", "text": 7}, {"do": "press", "target": "left arrow", "text": null}, {"do": "open"}]'
    assert list(map(str, actions.parse(source))) == ['click "7"', 'press "left arrow"', 'open "/"']
    assert actions.parse(b"\n") == []


async def test_without_chromium_browse_says_so(monkeypatch, tmp_path):
    launcher = tmp_path / "chromium"
    launcher.write_text("#!/bin/sh\n")
    launcher.chmod(0o755)
    for setting in (launcher, tmp_path / "absent"):
        monkeypatch.setenv("AGENTSTORE_CHROMIUM", str(setting))
        result = await Bubblewrap().run(Command(("browse",), browser=True), {"index.html": b"Hello"})
        assert (Bubblewrap().offer.has_browser, result.exit_status) == (False, 69)
        assert "no Chromium" in result.report()


def test_the_sandbox_command_has_a_browser_only_when_asked(browse, tmp_path):
    (tmp_path / "index.html").write_text("Hello")
    assert agentstore("sandbox", "--dir", tmp_path, "--", "browse").returncode == 69
    done = agentstore("sandbox", "--browser", "--timeout", 200, "--dir", tmp_path, "--", "browse", "--patience", 60)
    assert (done.returncode, "Text: Hello" in done.stdout) == (0, True)
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


@pytest.mark.parametrize(
    ("script", "kept"),
    [
        ("cp good $shot", PNG),
        ("echo '<svg/>' > $shot", None),
        ("cp wide $shot", None),
        ("(head -c 33 good; head -c 4M /dev/zero; tail -c 12 good) > $shot", None),
        ("ln -s ../good $shot", None),
        ("cp good screenshot.png; rmdir .agentstore; ln -s . .agentstore", None),
        ("mkfifo $shot", None),
    ],
    ids=["a PNG", "not a PNG", "too wide", "too large", "a link", "a linked folder", "a pipe"],
)
async def test_a_screenshot_is_untrusted(script, kept):
    files = {"good": PNG, "wide": PNG[:16] + (50_000).to_bytes(4) + PNG[20:]}
    command = Command(("sh", "-ec", f"mkdir .agentstore; shot={chromium.SCREENSHOT}; {script}"), browser=True)
    result = await Bubblewrap().run(command, files)
    assert (result.passed, result.screenshot) == (True, kept)


async def test_a_teams_check_keeps_its_screenshot(browse, bench):
    await bench.run("""
format: 1
name: looker
summary: Looks at a page.
roles: {user: {instructions: You look.}}
steps:
  - {id: look, run: "echo Hello > index.html; browse --patience 60", browser: true, timeout_s: 200}
""")
    [checked] = [event for event in bench.events("check") if event.step == "look"]
    assert checked.passed
    assert bench.journal.blobs[checked.screenshot.digest].startswith(b"\x89PNG")
