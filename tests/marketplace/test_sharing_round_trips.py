import asyncio
import uuid

import pytest

from agents_runtime.core.events import CallReserved, CallSettled, TextWritten
from agents_runtime.core.journal import Entry
from agents_runtime.core.money import Price, Usage
from marketplace.batching import Together
from marketplace.runs import bulk_recording, leases, queries, recording, services, steering, worker
from marketplace.runs.models import Run
from tests.support import deals, runs


def text(key="a"):
    return Entry(key=key, event=TextWritten(call="c", text="é \0 ' \\"))


async def _ask(work, *arguments):
    together = Together(work)
    asked = [together(each) for each in arguments]
    asked[0].cancel()
    return await asyncio.gather(*asked[1:], return_exceptions=True)


def test_callers_share_a_batch_and_its_failure_and_one_may_leave():
    batches = []

    async def invert(numbers):
        batches.append(numbers)
        return [1 / each for each in numbers]

    assert asyncio.run(_ask(invert, 1, 2, 4)) == [0.5, 0.25]
    assert [type(each) for each in asyncio.run(_ask(invert, 1, 0, 4))] == [ZeroDivisionError] * 2
    assert batches == [[1, 2, 4], [1, 0, 4]]


def test_one_statement_writes_for_many_runs_but_not_on_a_stale_lease(buyer, django_assert_num_queries):
    going, paused, stale, ended = (leases.claim(runs.launch(buyer).pk) for _ in range(4))
    steering.pause(run=paused[1])
    for lease, _ in (stale, ended):
        leases.release(lease)
    services.stop(run=ended[1])
    fresh, _ = leases.claim(stale[1].pk)
    writes = [(lease, text()) for lease in (going[0], paused[0], stale[0], ended[0])] + [(fresh, text("b"))]
    with django_assert_num_queries(2):
        assert bulk_recording.append_all(writes) == [False, True, None, None, False]
        pages = queries.pages([(going[1].pk, 1), (stale[1].pk, 0), (ended[1].pk, 1), (ended[1].pk, 2)], most=9)
    told = [([event["seq"] for event in page.events], page.is_last) for page in pages]
    assert told == [([2], False), ([1, 2], False), ([2], True), ([], True)]
    assert pages[0].events[0]["text"] == text().event.text
    assert stale[1].entries.get(seq=2).key == "b"


def call(name, reserved_micros=900):
    about = {"step": "s", "title": "T", "role": "R", "model": "m", "price": Price(1, 2, 3, 4, True)}
    usage = Usage(5, 6, cache_read_tokens=7, cache_write_tokens=8)
    opened = CallReserved(call=name, max_output_tokens=9, reserved_micros=reserved_micros, **about)
    settled = CallSettled(
        call=name, outcome="answered", usage=usage, estimated=True, charged_micros=10, absorbed_micros=11
    )
    return [Entry(key=name, event=opened), Entry(key=f"{name}:", event=settled, private={"text": "t"})]


def test_it_leaves_the_same_rows_as_appending_one_by_one(buyer):
    (lease, in_bulk), (other, singly) = (leases.claim(runs.launch(buyer).pk) for _ in range(2))
    for entry in [*call("a"), text("t"), call("b")[0]]:
        assert bulk_recording.append_all([(lease, entry)]) == [False]
        recording.append(leases.locked(other), [entry])

    def rows(run):
        tables = [run.calls.values(), run.entries.order_by("seq").values(), Run.objects.filter(pk=run.pk).values()]
        own = ("id", "run_id", "created_at", "queued_at", "lease_expires_at")
        return [{name: value for name, value in row.items() if name not in own} for table in tables for row in table]

    assert rows(in_bulk) == rows(singly)
    assert runs.audit() == []


def test_it_writes_nothing_of_a_call_that_is_veiled_or_is_not_open(buyer, person):
    withheld, _ = leases.claim(deals.order(buyer, deals.priced(person(), "per_success")).pk)
    plain, _ = leases.claim(runs.launch(buyer).pk)
    assert bulk_recording.append_all([(withheld, call("a")[0]), (plain, call("a")[1])]) == [None, None]
    assert set(Run.objects.values_list("last_seq", "spent_micros", "reserved_micros")) == {(1, 0, 0)}


@pytest.mark.parametrize(("owner", "taken"), [(1, 0), (2, worker.FEW_RUNS)])
def test_a_full_worker_keeps_room_for_owners_who_have_few_runs_on_it(monkeypatch, owner, taken):
    full = worker.Worker.__new__(worker.Worker)
    full._closing, full._runs = False, {n: worker._Carried(None, owner_id=1) for n in range(worker.MAX_RUNS)}
    monkeypatch.setattr(full, "_carry", lambda _: asyncio.sleep(0))

    async def take():
        full._take_fairly([(uuid.uuid4(), owner) for _ in range(20)])
        return len(full._runs) - worker.MAX_RUNS

    assert asyncio.run(take()) == taken
