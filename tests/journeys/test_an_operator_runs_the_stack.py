import os
import signal
import socket

import psutil
import pytest

from agents_runtime.core.errors import Unavailable
from agents_runtime.sandbox import toolchain
from marketplace.stack.up import claim_port
from tests.support.commands import agentstore, model_settings
from tests.support.store import Customer, Store
from tests.support.waiting import until


def are_gone(processes):
    return not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes)


def test_stopping_leaves_nothing_behind_and_keeps_the_data(tmp_path, model):
    model.replies("print('kept')")
    store = Store(tmp_path / "a folder with spaces, é", **model_settings(model))
    token = store.command("user", "Early@Example.com", "--credit", "1").stdout.splitlines()[-1]  # before any `up`
    try:
        with Customer(store.start().url, token) as customer:
            before = customer.result(customer.launch("solo"))
        port = int(store.url.rsplit(":", 1)[1])
        for how, exit_status in [(signal.SIGINT, 0), (signal.SIGKILL, -9), (signal.SIGTERM, 0)]:
            if store.process.poll() is not None:
                store.start(port)
            with Customer(store.url, token) as customer:
                assert customer.read(f"runs/{before['id']}") == before
                assert customer.get(f"runs/{before['id']}/archive").status_code == 200
            children = store.descendants()
            assert store.stop(how) == exit_status
            assert until(lambda: are_gone(children)) if how == signal.SIGKILL else are_gone(children)  # noqa: B023
    finally:
        store.stop()
    (store.home / "postgres/postmaster.pid").write_text(f"{os.getpid()}\n")  # as a power cut and a reboot leave it
    assert store.command("audit").stdout.endswith("Transfers: 4. Runs: 1.\n")


def test_a_second_up_is_told_where_the_first_is(store):
    second = store.command("up", "--port", "0")
    assert (second.returncode, store.url in second.stderr, "AGENTSTORE_HOME" in second.stderr) == (1, True, True)
    assert until(store.is_healthy)


def test_a_taken_port_gets_the_remedy(model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = agentstore("up", "--port", taken.getsockname()[1], **model_settings(model))
    assert (done.returncode, "is taken" in done.stderr, "--port" in done.stderr) == (1, True, True)


def test_a_port_is_taken_from_the_moment_that_a_store_claims_it():
    with claim_port(0) as first, pytest.raises(Unavailable, match="is taken"):
        claim_port(first.getsockname()[1])


@pytest.mark.parametrize(
    ("setting", "said"), [({"AGENTSTORE_LEASE_S": "20s"}, "whole number"), ({"AGENTSTORE_MODE": "production"}, "`up`")]
)
def test_a_command_that_cannot_use_the_store_says_why(setting, said):
    done = agentstore("user", "a@example.com", **setting)
    assert (done.returncode != 0, said in done.stderr, "Traceback" in done.stderr) == (True, True, False)


def test_an_unpriced_model_stops_up(model):
    done = agentstore("up", "--port", "0", **model_settings(model, price=""))
    assert (done.returncode, "AGENTSTORE_MODEL_PRICE" in done.stderr) == (2, True)


@pytest.mark.parametrize("command", ["up", "doctor", "run", "sandbox"])
def test_a_machine_that_forbids_user_namespaces_gets_the_remedy_and_runs_nothing(model, tmp_path, command):
    such_a_machine = [toolchain.load().bwrap, "--unshare-user", "--disable-userns", "--dev-bind", "/", "/", "--"]
    arguments = {
        "up": ["--port", "0"],
        "doctor": [],
        "run": ["software-company", "a goal", "--cap", "1", "--out", tmp_path / "out"],
        "sandbox": ["--dir", tmp_path, "--", "touch", "ran"],
    }
    done = agentstore(command, *arguments[command], prefix=such_a_machine, **model_settings(model))
    assert (done.returncode, "user.max_user_namespaces" in done.stdout + done.stderr) == (1, True)
    assert (model.requests, (tmp_path / "ran").exists()) == ([], False)


def test_doctor_passes_a_sound_machine_and_names_bad_settings(store):
    sound = store.command("doctor")
    assert (sound.returncode, store.url in sound.stdout) == (0, True)
    unsound = agentstore("doctor", DATABASE_URL="postgresql://me:hunter2@[", REDIS_URL="nonsense", AGENTSTORE_MODEL="m")
    assert [line.split(":")[0] for line in unsound.stdout.splitlines() if "FAULT" in line] == [
        "FAULT Database",
        "FAULT Queue",
        "FAULT Model",
    ]
    assert (unsound.returncode, "hunter2" in unsound.stdout) == (1, False)


def test_with_no_model_named_the_local_one_is_prepared_and_answers(tmp_path):
    """The smallest real model, for the wire and not for its answers."""
    store = Store(tmp_path / "home", AGENTSTORE_LOCAL_MODEL="HuggingFaceTB/SmolLM2-135M-Instruct").start()
    template = """\
format: 1
name: wire
roles: {judge: {instructions: Answer briefly.}}
steps: [{id: answer, role: judge, ask: "{{ goal }}", returns: {type: string, enum: [warm, cold]}}]
"""
    try:
        with store.customer("local@example.com") as customer:
            run_id = customer.launch(customer.save(template), "Is the sun warm or cold?")
            until(lambda: customer.read(f"runs/{run_id}")["stop_reason"], patience_s=240)
            result, (call, *_) = customer.result(run_id), customer.read(f"runs/{run_id}/receipt")["calls"]
        children = store.descendants()
    finally:
        store.stop()
    if "could not be downloaded" in result["detail"]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(result["detail"])
    assert result["outputs"]["answer"] in ("warm", "cold")
    assert (call["model"], call["estimated"], call["output_tokens"] > 0) == ("smollm2-135m-instruct", False, True)
    assert "smollm2-135m-instruct is ready" in store.output.read_text()
    assert until(lambda: are_gone(children))
