import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosedOK, InvalidStatus

from agents_runtime.testing.model_server import Answer
from tests.support.store import events_until
from tests.support.teams import EIGHT_AT_ONCE, THREE_FILES
from tests.support.waiting import PATIENCE_S


def test_a_watcher_that_reconnects_or_comes_late_gets_every_event_once_in_order(customer, model):
    pause = threading.Event()
    model.replies(Answer("一二", pause=pause), "2", "3")
    run_id = customer.launch(customer.save(THREE_FILES))
    with customer.watch(run_id) as socket:
        early = events_until(socket, "call.text")
    with customer.watch(run_id, after=early[-1]["seq"]) as socket:
        with pytest.raises(TimeoutError):  # it stays open past the five seconds at which Redis clients time out
            socket.recv(7)
        pause.set()
        seen = early + events_until(socket, "run.ended")
    assert [event["seq"] for event in seen] == list(range(1, len(seen) + 1))
    assert "".join(event["text"] for event in seen if event["type"] == "call.text") == "一二23"
    with customer.watch(run_id) as socket:
        assert events_until(socket, "run.ended") == seen == customer.read(f"runs/{run_id}/events")["results"]
    with customer.watch(run_id, after=len(seen)) as socket, pytest.raises(ConnectionClosedOK):
        socket.recv(PATIENCE_S)
    archive = zipfile.ZipFile(io.BytesIO(customer.get(f"runs/{run_id}/archive").content))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == {
        "one.txt": "一二",
        "two.txt": "2",
        "three.txt": "3",
    }


def test_one_user_cannot_read_watch_or_stop_anothers_run(store, customer, model):
    pause = threading.Event()
    model.replies(Answer("print('mine')", pause=pause))
    run_id = customer.launch("solo")
    with store.customer("stranger@example.com") as stranger:
        assert {
            stranger.get(f"runs/{run_id}{path}").status_code for path in ("", "/events", "/archive", "/receipt")
        } == {404}
        assert stranger.post(f"runs/{run_id}/stop").status_code == 404
        for headers in (None, {}):
            with pytest.raises(InvalidStatus, match="403"), stranger.watch(run_id, headers=headers):
                pass
    pause.set()
    assert customer.result(run_id)["status"] == "succeeded"


def test_eight_parallel_calls_overlap_within_the_cap(customer, model):
    all_eight = threading.Barrier(8, timeout=PATIENCE_S)
    model.script = lambda _: f"arrived {all_eight.wait()}"
    result = customer.result(customer.launch(customer.save(EIGHT_AT_ONCE), cap_micros=25_000))
    assert (result["status"], len(set(result["outputs"]["all"].values())), result["spent_micros"]) == (
        "succeeded",
        8,
        1_600,
    )


def test_a_run_that_reaches_its_cap_keeps_its_files_and_continues_for_the_new_steps_only(customer, model):
    model.replies(Answer("1", usage=(1000, 200)), "2", "3")
    first = customer.result(customer.launch(customer.save(THREE_FILES), cap_micros=2_000))
    assert (first["status"], first["stop_reason"], list(first["files"])) == (
        "out_of_budget",
        "cap_reached",
        ["one.txt"],
    )
    assert customer.read("wallet") == {"available_micros": 10_000_000 - 1_400, "held_micros": 0}
    linked = customer.result(customer.post(f"runs/{first['id']}/continue", json={"cap_micros": 50_000}).json()["id"])
    assert (linked["status"], linked["spent_micros"], len(linked["files"]), len(model.requests)) == (
        "succeeded",
        400,
        3,
        3,
    )
    assert customer.read("wallet") == {"available_micros": 10_000_000 - 1_800, "held_micros": 0}


def test_a_provider_that_stays_down_costs_nothing(customer, model):
    model.script = lambda request: Answer(status=503) if "second" in request.last else "1"
    result = customer.result(customer.launch(customer.save(THREE_FILES)))
    assert (result["stop_reason"], list(result["files"])) == ("provider_down", ["one.txt"])
    assert customer.read("wallet") == {"available_micros": 10_000_000 - 200, "held_micros": 0}


def test_simultaneous_launches_spend_a_wallet_once(customer, model):
    pause = threading.Event()
    model.script = lambda _: Answer("print('ok')", pause=pause)

    def launch(key):
        order = {"team": "solo", "goal": "a goal", "cap_micros": 3_000_000}
        return customer.post("runs", json=order, headers={"Idempotency-Key": f"key-{key}"})

    with ThreadPoolExecutor(20) as threads:
        responses = list(threads.map(launch, [*range(10), *range(10)]))
    pause.set()
    admitted = {response.json()["id"] for response in responses if response.status_code == 201}
    assert sorted(response.status_code for response in responses) == [201] * 6 + [402] * 14
    assert [customer.result(run_id)["status"] for run_id in admitted] == ["succeeded"] * 3


def test_fifty_launches_on_a_wallet_that_covers_three_admit_three(customer, model):
    pause, together = threading.Event(), threading.Barrier(50)
    model.script = lambda _: Answer("print('ok')", pause=pause)

    def launch(_):
        together.wait()
        return customer.post("runs", json={"team": "solo", "goal": "a goal", "cap_micros": 3_000_000})

    with ThreadPoolExecutor(50) as threads:
        responses = list(threads.map(launch, range(50)))
    wallet = customer.read("wallet")
    pause.set()
    assert sorted(response.status_code for response in responses) == [201] * 3 + [402] * 47
    assert wallet == {"available_micros": 1_000_000, "held_micros": 9_000_000}
    admitted = [response.json()["id"] for response in responses if response.status_code == 201]
    assert [customer.result(run_id)["status"] for run_id in admitted] == ["succeeded"] * 3


def test_an_oversized_request_is_refused(customer):
    assert customer.post("teams", json={"template": "x" * (2 * 1024 * 1024 + 1)}).status_code == 413
