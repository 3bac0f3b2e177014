import json
from pathlib import Path

import pytest

from agents_runtime.core.journal import Entry, JournalLost
from agents_runtime.core.money import Price
from agents_runtime.effects.halt import Halt
from agents_runtime.testing.memory import MemoryJournal
from agents_runtime.testing.model_server import Answer
from tests.support.teams import THREE_FILES, team, verdict

EVERY_KIND = team("""
    - {id: names, role: writer, ask: list, returns: {type: array}}
    - id: each
      for_each: names
      at_once: 2
      steps: [{id: part, role: writer, ask: "part {{ item }}", writes: "{{ item }}.txt"}]
    - {id: looked, run: "cat a.txt"}
    - {id: noted, text: "{{ looked.output }}", writes: note.txt}
    - id: both
      parallel:
        - {id: talk, chat: {members: [writer, critic], topic: t, max_turns: 2}}
        - {id: code, role: writer, ask: code, writes: c.txt, check: {run: grep -q better c.txt}, review: {by: critic}}
""")


def reply(request):
    if request.last.startswith("list"):
        return '["a", "b"]'
    if "Approve" in request.last:
        return verdict("approve")
    return "better" if "failed" in request.last else "draft"


class Crashing(MemoryJournal):
    def __init__(self, room):
        super().__init__()
        self.room = room

    async def append(self, entry):
        if len(self.entries) >= self.room:
            raise JournalLost("the process died")
        await super().append(entry)


async def test_a_crash_before_any_entry_resumes_to_the_same_end_with_no_finished_call_repeated(bench, model):
    model.script = reply
    uninterrupted = await bench.run(EVERY_KIND)
    calls = len(model.requests)
    assert (uninterrupted.status, calls) == ("succeeded", 8)
    for room in range(sum(entry.event.type != "call.text" for entry in bench.journal.entries) + calls):
        bench.journal, bench.halt = Crashing(room), Halt()
        with pytest.raises(JournalLost):
            await bench.run(EVERY_KIND)
        finished, reserved = len(bench.events("call.settled")), len(bench.events("call.reserved"))
        bench.journal.room = 1000
        assert await bench.run(EVERY_KIND) == uninterrupted
        assert len(bench.events("call.reserved")) - reserved == calls - finished
        assert sum(each.outcome == "lost" for each in bench.events("call.settled")) == reserved - finished


async def test_an_ended_run_never_reopens(bench, model):
    model.replies("1", Answer(status=401))
    ended = await bench.run(THREE_FILES)
    assert (await bench.run(THREE_FILES), ended.stop_reason, len(model.requests)) == (ended, "provider_refused", 2)


async def test_when_the_provider_stays_down_a_linked_run_pays_only_for_new_steps(bench, model):
    model.script = lambda request: Answer(status=503) if "third" in request.last else "early"
    ended = await bench.run(THREE_FILES)
    assert (ended.stop_reason, list(ended.files), len(model.requests)) == (
        "provider_down",
        ["one.txt", "two.txt"],
        2 + 6,
    )
    model.replies("late")
    bench.link()
    assert (await bench.run(THREE_FILES)).spent_micros == 200
    assert bench.files == {"one.txt": "early", "two.txt": "early", "three.txt": "late"}


async def test_a_reply_that_the_cap_cut_short_is_asked_for_again_by_the_linked_run(bench, model):
    bench.configure(price=Price.flat(input=0, output=1_000_000))
    model.replies("1", Answer("cut sho", truncated=True, usage=(1, 350)), "2", "3")
    ended = await bench.run(THREE_FILES, cap=400)
    assert (ended.status, ended.spent_micros, list(ended.files)) == ("out_of_budget", 400, ["one.txt"])
    bench.link()
    await bench.run(THREE_FILES)
    assert bench.files == {"one.txt": "1", "two.txt": "2", "three.txt": "3"}


async def test_a_journal_of_format_1_resumes_without_a_call(bench, model):
    """The first release wrote the file, from scripted replies. If this fails, change the code and not the file."""
    lines = Path(__file__).with_name("journal_format_1.jsonl").read_text(encoding="utf-8").splitlines()
    *entries, last = map(Entry.model_validate_json, lines)
    bench.journal = MemoryJournal(entries)
    ended = await bench.run(json.loads(lines[0])["private"]["template"])
    assert (ended, model.requests, len(bench.journal.entries)) == (last.event, [], len(lines))
