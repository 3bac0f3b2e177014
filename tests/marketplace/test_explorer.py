"""The explorer of conversations, on files that any team might write."""

import json

import pytest

from agents_runtime.core.outcome import StopReason
from marketplace.runs import leases, recording
from marketplace.web import conversations
from tests.support import runs


def line(number, reason="done"):
    said = [{"role": "solver", "text": f"Café\u2028<b>{number}</b>"}]
    return json.dumps({"task": f"Task {number}.", "solver": "Cook", "messages": said, "reason": reason})


@pytest.fixture
def run(buyer):
    lease, run = leases.claim(runs.launch(buyer).pk)
    lines = [*(line(number, "done" if number % 4 else "courtesy") for number in range(16)), "{broken"]
    runs.write_file(lease, "talks.jsonl", "\n".join(lines).encode())
    runs.write_file(lease, "a.jsonl", b'{"instruction": "a"}\n')
    recording.close_without_running(leases.locked(lease), StopReason.CAP_REACHED, "")
    return run


def test_conversations_are_paged_searched_and_filtered(buyer, run):
    def shown(**query):
        page = buyer.browser.get(f"/runs/{run.pk}/conversations", query)
        return [number for number in range(16) if f"Task {number}." in page.text], page.text

    first, html = shown()
    assert (first, "--share: 75%" in html, "line 17." in html, "<b>" in html) == (list(range(10)), True, True, False)
    assert shown(page=2, q="cook CAFÉ")[0] == list(range(10, 16))
    assert "?reason=done&amp;page=2" in shown(reason="done")[1]
    assert shown(reason="courtesy", q="2", page="junk")[0] == [12]
    assert "No conversation matches" in shown(q="\0nothing")[1]
    assert "No conversations in a.jsonl" in buyer.browser.get(f"/runs/{run.pk}/conversations/a.jsonl").text


def test_only_the_owner_or_a_holder_of_the_link_explores(buyer, run, person, client):
    assert person().browser.get(f"/runs/{run.pk}/conversations").status_code == 404
    assert buyer.browser.get(f"/runs/{run.pk}/conversations/other.jsonl").status_code == 404
    buyer.browser.post(f"/runs/{run.pk}/share")
    run.refresh_from_db()
    html = client.get(f"/shared/{run.share_token}/conversations").text
    assert ("Task 1." in html, str(run.pk) in html) == (True, False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, ending):
    chat = '{"messages": [{"role": "user", "content": "记\u2028录"}]}'
    dataset = conversations.read(ending.join([line(1), "", chat, ""]).encode(encoding))
    assert [(each.line, each.task, each.reason, each.speakers) for each in dataset.conversations] == [
        *((1, "Task 1.", "done", ["Cook"]), (3, "记\u2028录", "not_given", ["user"]))
    ]
    assert dataset.unread_lines == []


def test_a_pair_reads_as_a_conversation_with_no_ending():
    dataset = conversations.read(b'{"instruction": "Add.", "solution": "3"}')
    assert ([each.text for each in dataset.conversations[0].messages], dataset.has_reasons) == (["Add.", "3"], False)


def test_counts_are_read_as_a_data_frame_writes_them():
    dataset = conversations.read(b'{"messages": [], "counts": {"a": 3.0, "b": "2", "c": 0, "d": [1]}}')
    assert dataset.conversations[0].lapses == {"a": 3, "b": 2}


def test_odd_lines_are_named_and_large_ones_bounded():
    odd = ["[" * 100_000, "1", '{"messages": [1]}', '{"messages": {}}', "9" * 5_000]
    huge = json.dumps({"messages": [{"role": [], "text": "\ud800" + "x" * 150_000}] * 3, "reason": {}, "counts": []})
    dataset = conversations.read("\n".join([*odd, huge, *[""] * conversations.MAX_LINES]).encode())
    assert (dataset.unread_lines, dataset.is_cut) == ([1, 2, 3, 4, 5], True)
    assert len("".join(each.text for each in dataset.conversations[0].shown)) == conversations.MAX_SHOWN_CHARS
