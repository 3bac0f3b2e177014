"""Spans, as a collector on loopback receives them from the real exporter."""

import json

import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput
from agents_runtime.effects import tracing
from agents_runtime.testing.model_server import Answer
from agents_runtime.tools import catalogue
from tests.support.hosts import Host, Reply
from tests.support.teams import team

WORDS = "Private words"
TEAM = team("""
    - {id: one, role: writer, ask: "Write {{ goal }}", writes: one.txt}
    - {id: back, use: read_file, arguments: {path: one.txt}}
""") + "tools: [read_file]\n"  # fmt: skip


@pytest.fixture
def collector(monkeypatch, bench):
    bench.belongings = Belongings(catalogue.toolbox())
    with Host() as host:
        host.routes["/v1/traces"] = Reply()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv(tracing.URL_SETTING, f"{host.url}/v1/traces")
        yield host
        tracing.provider(f"{host.url}/v1/traces").shutdown()
        tracing.provider.cache_clear()


def spans_at(collector):
    tracing.provider(f"{collector.url}/v1/traces").force_flush()
    requests = [MessageToDict(ExportTraceServiceRequest.FromString(each.body)) for each in collector.received]
    spans = [span for each in requests for span in each["resourceSpans"][0]["scopeSpans"][0]["spans"]]
    return [span | {each["key"]: next(iter(each["value"].values())) for each in span["attributes"]} for span in spans]


async def test_a_run_its_calls_and_its_tools_are_one_trace_without_content(bench, model, collector):
    model.replies(Answer(status=500, error={"message": WORDS}), WORDS)
    await bench.run(TEAM, goal=WORDS)
    failed, call, tool, run = spans = spans_at(collector)
    assert [each["name"] for each in spans] == [
        "chat scripted",
        "chat scripted",
        "execute_tool read_file",
        "invoke_workflow trial",
    ]
    assert {each["parentSpanId"] for each in (failed, call, tool)} == {run["spanId"]}
    assert (failed["error.type"], failed["status"]["code"]) == ("failed", "STATUS_CODE_ERROR")
    wanted = {
        "kind": "SPAN_KIND_CLIENT",
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "scripted",
        "gen_ai.usage.input_tokens": "100",
        "gen_ai.usage.output_tokens": "50",
    }
    assert {name: call[name] for name in wanted} == wanted
    assert (run["agentstore.spent_micros"], WORDS in json.dumps(spans)) == ("200", False)


@pytest.mark.parametrize("prompts", ["open", "closed"])
async def test_content_is_sent_when_asked_for_unless_the_prompts_are_closed(
    bench, model, collector, monkeypatch, prompts
):
    monkeypatch.setenv(tracing.CONTENT_SETTING, "true")
    model.replies(WORDS)
    await bench.run(f"{TEAM}prompts: {prompts}\n")
    call, tool, _ = spans = spans_at(collector)
    if prompts == "closed":
        assert "You write" not in json.dumps(spans)
        assert WORDS not in json.dumps(spans)
    else:
        assert "Write a goal" in json.loads(call["gen_ai.input.messages"])[-1]["parts"][0]["content"]
        assert json.loads(call["gen_ai.output.messages"])[0]["finish_reason"] == "stop"
        assert WORDS in tool["gen_ai.tool.call.result"]


async def test_nothing_is_traced_by_default_whatever_the_sdks_own_variables_say(bench, model, collector, monkeypatch):
    monkeypatch.delenv(tracing.URL_SETTING)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    model.replies(WORDS)
    assert (await bench.run(TEAM)).status == "succeeded"
    assert spans_at(collector) == []
    monkeypatch.setenv(tracing.URL_SETTING, "collector:4318")
    with pytest.raises(BadInput, match="must be an OTLP/HTTP address"):
        tracing.collector()
