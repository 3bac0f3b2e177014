import contextvars
import json
import logging
import sys
import uuid

import pytest
from prometheus_client.parser import text_string_to_metric_families

from agents_runtime.core.current import RUN_ID
from agents_runtime.core.errors import BadInput
from marketplace.config import logs
from tests.support import deals, runs

RANDOM = "Zq3xV9pLm2Kd8RtY5wHn7Bc4"


def line(message, *arguments, error=None, is_json=True):
    record = logging.LogRecord("marketplace.x", logging.ERROR, "", 1, message, arguments, error)
    return logs.Lines(is_json=is_json).format(record)


def test_the_metrics_count_runs_calls_and_requests(buyer):
    buyer.is_operator = True
    buyer.save()
    run = deals.ended(runs.launch(buyer), "cap_reached", spent_micros=7_000)
    runs.launch(buyer)
    buyer.api.get(f"/api/v1/runs/{run.pk}")
    text = buyer.api.get("/metrics").text
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]

    def total(name, **labels):
        return sum(
            each.value
            for each in samples
            if each.name == f"agentstore_{name}" and labels.items() <= each.labels.items()
        )

    assert (total("runs_live", status="queued"), total("runs_ended_total")) == (1, 1)
    assert total("runs_ended_total", status="out_of_budget", stop_reason="cap_reached") == 1
    assert (total("model_calls_total"), total("model_dollars_total", kind="charged")) == (1, 0.007)
    assert total("http_request_duration_seconds_count", route="api/v1/runs/<uuid:run_id>", status="2xx") >= 1
    assert str(run.pk) not in text


def test_a_line_is_one_object_with_the_id_of_its_run():
    run_id = str(uuid.uuid4())
    assert json.loads(line("Not Found: /api/v1/runs/%s/files\nforged", run_id))["run_id"] == run_id
    assert "run_id" not in json.loads(line("Nothing"))
    assert (
        json.loads(contextvars.copy_context().run(lambda: (RUN_ID.set(run_id), line("Hello"))[1]))["run_id"] == run_id
    )


@pytest.mark.parametrize("is_json", [True, False])
@pytest.mark.parametrize(
    "shape",
    [
        *(f"{prefix}{{}}" for prefix in ("ast_", "whsec_", "sk_live_", "Authorization: Bearer ", "/hooks/hook_")),
        *(f"Not Found: /{place}/{{}}/" for place in ("shared", "api/v1/invitations", "accounts/password/reset/key")),
        "postgresql://agentstore:{}@db/agentstore",
        "redis://:{}@valkey",
        "The provider says that {}-of-the-model is wrong",
    ],
)
def test_no_secret_is_in_a_message_or_a_traceback(monkeypatch, shape, is_json):
    monkeypatch.setenv("AGENTSTORE_MODEL_KEY", f"{RANDOM}-of-the-model")
    try:
        raise ValueError(shape.format(RANDOM))
    except ValueError as error:
        written = line("It failed: %s", error, error=sys.exc_info(), is_json=is_json)
    assert (RANDOM in written, written.count("[secret]")) == (False, 2)


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("AGENTSTORE_LOG_FORMAT", "xml")
    with pytest.raises(BadInput, match="AGENTSTORE_LOG_FORMAT must be one of: json, plain"):
        logs.configuration()
