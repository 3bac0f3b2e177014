"""`remember`, `recall` and reflection, on the command line's store. The model's replies are scripted."""

import asyncio
import json
import threading
from datetime import UTC, datetime

import pytest

from agents_runtime.cli import main
from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import EndRun
from agents_runtime.core.memory import MAX_MEMORY_CHARS, Note
from agents_runtime.core.outcome import StopReason
from agents_runtime.effects.halt import Halt
from agents_runtime.engine import forks
from agents_runtime.engine.terms import Terms
from agents_runtime.language import document
from agents_runtime.language.sections import read_section
from agents_runtime.memory import embedding, local, sqlite, weights
from agents_runtime.memory.keeper import browse
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.remembering import inspect_memory
from agents_runtime.template import Team
from agents_runtime.testing.memory import MemoryJournal
from agents_runtime.testing.model_server import Answer
from tests.support.memory import GARDENER, LESSON, gardener_reply
from tests.support.teams import schema_of, team, verdict


def remembering(steps, memory="{}"):
    return f"memory: {memory}\n{team(steps)}"


def held(kind=None):
    with sqlite.transaction(local.file()) as database:
        found = browse(sqlite.SqliteShelf(database, "trial"), "", datetime.now(UTC))
    return [each.note for each in reversed(found) if kind in (None, each.note.kind)]


def afresh(bench):
    bench.journal, bench.halt = MemoryJournal(), Halt()


@pytest.fixture(autouse=True)
def _memory(bench, model):
    bench.belongings = Belongings(memory=local.of_team("trial"))
    model.script = gardener_reply


async def test_what_one_run_learns_the_next_is_told(bench, model):
    first = await bench.run(GARDENER, goal="My ferns droop")
    assert (first.outputs["known"], first.spent_micros) == ([], 400)
    assert all(part in model.requests[1].last for part in ("I advised", "Goal: My ferns droop", "Ending: succeeded"))
    assert [each.data["kind"] for each in bench.events("milestone")] == ["episode", "episode", "lesson"]
    afresh(bench)
    second = await bench.run(GARDENER, goal="A new fern")
    assert second.outputs["known"] == [{"kind": "lesson", "name": "", "text": LESSON}]
    assert LESSON in model.requests[2].last
    assert bench.events("milestone")[0].text == f"Recalled 1 memory: {LESSON}"
    assert len(held("lesson")) == 1


async def test_a_crash_anywhere_leaves_the_same_memories(bench):
    left = []

    def start_again():
        left.append(held())
        local.file().unlink()

    await bench.survives_every_crash(GARDENER, before_each=start_again)
    assert [note.kind for note in held()] == ["episode", "episode", "lesson"]
    assert all(notes == held() for notes in left[1:])


async def test_a_continuation_or_a_fork_neither_reads_nor_writes_again(bench, model):
    template = remembering("""
        - {id: before, recall: anything}
        - {id: note, remember: kept once}
        - {id: work, role: writer, ask: work}
    """)
    model.replies()
    assert (await bench.run(template)).stop_reason is StopReason.PROVIDER_REFUSED
    assert held() == [Note("fact", "kept once")]  # and no episode of a run that is not over
    local.file().unlink()
    await bench.belongings.memory.keep(Note("fact", "from another run"))
    model.script = gardener_reply
    bench.link()
    assert (await bench.run(template)).outputs["before"] == []
    terms, carried = forks.fork(bench.journal.entries, Terms(), step="work", correction="Otherwise.")
    bench.journal = MemoryJournal(carried)
    assert (await bench.run(template, corrections=terms.corrections)).outputs["before"] == []
    assert [note.text[:4] for note in held()] == ["from", "Goal"]


async def test_each_topic_is_reflected_on_alone_and_no_milestone_quotes_it(bench, model):
    steps = """
        - id: sides
          for_each: "['wolves', 'villagers']"
          at_once: 2
          steps: [{id: note, remember: "secret of the {{ item }}", as: episode, topic: "{{ item }}"}]
        - {id: own, recall: secret, topic: wolves}
    """
    model.script = lambda request: json.dumps({"lessons": [request.last.split("\n")[2]]})
    await bench.run(remembering(steps, "{reflects: critic, topics: 2}"))
    assert [request.text.count("secret") for request in model.requests] == [1, 1]
    lessons = {note.topic: note.text for note in held("lesson")}
    assert lessons == {"wolves": "secret of the wolves", "villagers": "secret of the villagers"}
    assert not any(word in each.model_dump_json() for each in bench.events("milestone") for word in ("secret", "wolv"))


@pytest.mark.parametrize("cut", ["cap", "provider", "nonsense", "stop", "disk"])
async def test_reflection_that_is_cut_short_leaves_the_result_alone(bench, model, cut):
    loop, never = asyncio.get_running_loop(), threading.Event()

    def script(request):
        if not schema_of(request):
            return Answer("done", usage=(100, 2_000))
        if cut == "stop":
            loop.call_soon_threadsafe(bench.halt.stop)
            return Answer("{}", pause=never)
        if cut == "disk":
            local.file().write_text("not a database" * 100)
        return {"provider": Answer(status=400), "nonsense": "Hmm."}.get(cut) or gardener_reply(request)

    model.script = script
    template = remembering("- {id: work, role: writer, ask: work}", "{reflects: critic}")
    ended = await bench.run(template, cap=4_500 if cut == "cap" else 100_000)
    never.set()
    assert (ended.stop_reason, ended.detail, ended.outputs) == (StopReason.COMPLETED, "", {"work": "done"})
    assert ended.spent_micros <= ended.cap_micros
    assert {notice.step.partition("[")[0] for notice in bench.events("notice")} == {":reflection"}
    bench.journal = MemoryJournal(bench.journal.entries[:-1])  # and the worker dies, with Stop still asked for
    bench.halt.stop()
    assert await bench.run(template, cap=ended.cap_micros) == ended


async def test_a_failed_run_learns_from_its_objections(bench, model):
    steps = """
        - id: both
          parallel: [{id: work, role: writer, ask: work, review: {by: critic, rounds: 0}}]
    """
    model.replies("draft", verdict("return", "It is too dry."), json.dumps({"lessons": ["Add water."]}))
    assert (await bench.run(remembering(steps, "{reflects: critic}"))).stop_reason is StopReason.REVIEW_REJECTED
    assert "Work was sent back: It is too dry." in model.requests[-1].last
    assert [note.text for note in held("lesson")] == ["Add water."]


async def test_the_buyers_hidden_checks_are_not_remembered(bench, model):
    template = remembering("- {id: work, text: hello, writes: a.txt}", "{reflects: critic}")
    ended = await bench.run(template, accept="echo swordfish; false")
    assert "swordfish" in ended.detail
    assert "acceptance_failed" in model.requests[0].text
    assert "swordfish" not in f"{held()} {model.requests[0].text}"


async def test_awkward_text_is_bounded_and_an_empty_topic_is_refused(bench, model):
    model.replies("x\0y " * 2_000)
    ended = await bench.run(
        remembering("""
            - {id: long, role: writer, ask: work}
            - {id: clipped, remember: "{{ long }}", name: "{{ long }} 1"}
            - {id: again, remember: short, name: "{{ long }} 2"}
            - {id: program, remember: "{{ long }}", as: skill}
            - {id: nothing, remember: "{{ '' }}"}
            - {id: found, recall: "{{ long }}"}
            - {id: leak, remember: private, topic: "{{ '' }}"}
        """)
    )
    assert (ended.stop_reason, ended.detail[-17:]) == (StopReason.TEMPLATE_ERROR, "`topic` is empty.")
    assert (ended.outputs["program"], ended.outputs["nothing"], len(ended.outputs["found"])) == (None, None, 2)
    assert all(len(note.text) <= MAX_MEMORY_CHARS and "\0" not in note.text + note.name for note in held())
    assert "was not remembered" in bench.events("notice")[0].text


@pytest.mark.parametrize(
    ("template", "fault"),
    [
        (team("- {id: a, steps: [{id: b, recall: x}]}"), "step 'b' needs it"),
        (team("- {id: a, remember: x}"), "step 'a' needs it"),
        (remembering("- {id: a, recall: x}", "{reflects: critik}"), "Did you mean 'critic'?"),
        (remembering("- {id: a, recall: x}", "{lessons: many}"), "uses 'many'"),
    ],
)
def test_a_team_must_declare_its_memory_rightly(template, fault):
    read = read_section(Team, document.parse(template, source="team"))
    inspect_memory(read.memory, read.walk(), lint := Lint(read.roles))
    assert [fault in message for _, message in lint.faults] == [True]


async def test_no_run_waits_for_the_weights_or_fails_on_broken_ones(bench, monkeypatch, tmp_path, caplog):
    started, finish = threading.Semaphore(0), threading.Event()
    monkeypatch.setattr(weights, "fetch", lambda *_: (started.release(), finish.wait(60)))
    monkeypatch.setattr(weights, "folder", lambda *_: tmp_path / "weights")
    monkeypatch.delenv(embedding.SETTING)
    assert (await bench.run(GARDENER)).stop_reason is StopReason.COMPLETED
    assert (started.acquire(timeout=60), started.acquire(blocking=False)) == (True, False)
    finish.set()
    weights.folder().mkdir()
    afresh(bench)
    assert (await bench.run(GARDENER)).outputs["known"][0]["text"] == LESSON
    assert caplog.text.count("recalled by keywords") == 1


async def test_the_command_lists_searches_and_deletes(bench, capsys):
    def memories(*arguments, exits=0):
        assert main(["memories", *arguments]) == exits
        return "".join(capsys.readouterr())

    assert memories() == "No team remembers anything.\n"
    await bench.run(GARDENER)
    assert json.loads(memories("--json")) == [{"team": "trial", "memories": 3}]
    [lesson] = json.loads(memories("trial", "--search", "fern", "--json"))
    assert LESSON == lesson["text"] in memories("trial")
    assert "Did you mean 'trial'?" in memories("trail", "--delete-all", exits=2)
    assert "Name a team" in memories("--delete-all", exits=2)
    assert memories("trial", "--delete", str(lesson["id"])) == "Deleted 1.\n"
    assert "has no memory" in memories("trial", "--delete", str(lesson["id"]), exits=2)
    assert LESSON.encode() not in local.file().read_bytes()
    assert (memories("trial", "--delete-all"), held()) == ("Deleted 2.\n", [])
    local.file().write_text("not a database" * 100)
    assert "Repair or move that file" in memories(exits=1)


def test_a_stop_that_follows_a_failed_branch_still_forbids_reflection():
    halt = Halt()
    halt.wind_down(EndRun(StopReason.CHECK_FAILED, "A branch failed."))
    halt.stop()
    halt.forgive()
    assert halt.cause.reason is StopReason.STOPPED
