import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agents_runtime.testing.model_server import Answer
from tests.support.crowd import in_turn
from tests.support.store import events_until
from tests.support.teams import THREE_FILES
from tests.support.waiting import until

CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"


def test_one_worker_carries_100_runs_at_once_on_at_most_20_connections(store, customer, model):
    pause = threading.Event()
    model.script = lambda _: Answer("print('done')", pause=pause)
    counts = []

    with store.database() as database, ThreadPoolExecutor(10) as threads:

        def watching(condition):
            counts.append(database.execute(CONNECTIONS).fetchone()[0])
            return condition

        slug = customer.save(in_turn(1))
        launches = [threads.submit(customer.launch, slug) for _ in range(100)]
        until(lambda: watching(len(model.requests) == 100))  # and none has been allowed to finish
        assert store.child("worker").children() == []
        pause.set()
        until(lambda: watching(customer.read("wallet")["held_micros"] == 0))

    assert 0 < max(counts) <= 20  # the web server's included
    assert {customer.read(f"runs/{launch.result()}")["status"] for launch in launches} == {"succeeded"}
    assert customer.read("wallet")["available_micros"] == 10_000_000 - 100 * 200


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_that_dies_mid_run_is_replaced_and_no_finished_call_is_repeated_or_charged_twice(
    store, customer, model, how
):
    model.replies("1", Answer("lost", pause=threading.Event()), "2", "3")
    run_id = customer.launch(customer.save(THREE_FILES))
    with customer.watch(run_id) as socket:
        until(lambda: len(model.requests) == 2)
        worker = store.child("worker")
        worker.send_signal(how)
        events = events_until(socket, "run.ended")

    assert store.child("worker").pid != worker.pid
    assert [request.last.split(":")[0] for request in model.requests] == ["first", "second", "second", "third"]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    calls = [(call["outcome"], call["charged_micros"]) for call in customer.read(f"runs/{run_id}/receipt")["calls"]]
    assert calls == [("answered", 200), ("lost", 0), ("answered", 200), ("answered", 200)]
    assert customer.read("wallet") == {"available_micros": 10_000_000 - 600, "held_micros": 0}


def test_a_worker_that_is_told_to_stop_finishes_its_calls_and_starts_no_more(store, customer, model):
    model.replies(Answer("1", pause=(pause := threading.Event())), "2", "3")
    run_id = customer.launch(customer.save(THREE_FILES))
    until(lambda: model.requests)
    earlier = (log := store.home / "logs/worker.log").read_text().count("is draining")
    store.child("worker").terminate()
    until(lambda: log.read_text().count("is draining") > earlier)
    pause.set()
    assert customer.result(run_id)["status"] == "succeeded"
    assert [call["outcome"] for call in customer.read(f"runs/{run_id}/receipt")["calls"]] == ["answered"] * 3


@pytest.mark.parametrize("name", ["postgres", "valkey", "web", "scheduler"])
def test_a_run_survives_the_death_of_any_other_child(store, customer, model, name):
    pause = threading.Event()
    model.script = lambda _: Answer("text", pause=pause)
    slug = customer.save(THREE_FILES)
    under_way = customer.launch(slug)
    until(lambda: model.requests)
    child = store.child(name)
    child.kill()
    until(lambda: store.child(name) not in (None, child))
    pause.set()
    until(store.is_healthy)
    for run_id in (under_way, customer.launch(slug)):
        result = customer.result(run_id)
        assert (result["status"], result["spent_micros"]) == ("succeeded", 600)
