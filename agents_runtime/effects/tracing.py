"""OpenTelemetry spans in the GenAI conventions. With no AGENTSTORE_TRACES_URL, nothing is imported or sent."""

import functools
import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from agents_runtime.core.current import RUN_ID
from agents_runtime.core.errors import BadInput, EndRun
from agents_runtime.core.events import CallReserved, CallSettled, RunEnded, ToolCalled
from agents_runtime.core.model import Prompt
from agents_runtime.core.outcome import Status
from agents_runtime.core.text import clip, well_formed
from agents_runtime.core.tools import ToolResult

if TYPE_CHECKING:
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider

URL_SETTING = "AGENTSTORE_TRACES_URL"
CONTENT_SETTING = "AGENTSTORE_TRACES_CONTENT"
MAX_CONTENT_CHARS = 16_000  # of one message
EXPORT_TIMEOUT_S = 5

_FINISH_REASONS = {"complete": "stop", "truncated": "length", "refused": "content_filter"}


@dataclass(frozen=True)
class Span:
    """It does nothing if tracing is off."""

    _span: "trace.Span | None" = None
    _has_content: bool = False

    def run_ended(self, ended: RunEnded) -> None:
        facts = {"status": ended.status, "stop_reason": ended.stop_reason, "verdict": ended.verdict}
        self._set({f"agentstore.{name}": str(value) for name, value in facts.items()})
        self._set({"agentstore.spent_micros": ended.spent_micros})
        if ended.status in (Status.FAILED, Status.OUT_OF_BUDGET):
            self.failed(ended.stop_reason)

    def call_settled(self, settled: CallSettled, prompt: Prompt, text: str, finish: str | None) -> None:
        if not self._span:
            return
        usage, reason = settled.usage, _FINISH_REASONS.get(finish or "", finish or "error")
        self._set(
            {
                "gen_ai.usage.input_tokens": usage.prompt_tokens,
                "gen_ai.usage.output_tokens": usage.output_tokens,
                "gen_ai.usage.cache_read.input_tokens": usage.cache_read_tokens,
                "gen_ai.usage.cache_creation.input_tokens": usage.cache_write_tokens,
                "gen_ai.response.finish_reasons": [reason],
                "agentstore.charged_micros": settled.charged_micros,
                "agentstore.usage_is_estimated": settled.estimated,
            }
        )
        if self._has_content:
            heard = [_message(each.role, each.text) for each in prompt.messages]
            said = [_message("assistant", text) | {"finish_reason": reason}]
            self._set({"gen_ai.input.messages": json.dumps(heard), "gen_ai.output.messages": json.dumps(said)})
        if settled.outcome != "answered":
            self.failed(settled.outcome)

    def tool_returned(self, called: ToolCalled, result: ToolResult) -> None:
        if self._has_content:
            content = {"arguments": json.dumps(called.arguments), "result": result.output}
            self._set({f"gen_ai.tool.call.{name}": _clipped(text) for name, text in content.items()})
        if not result.ok:
            self.failed("tool_error")

    def failed(self, kind: str) -> None:
        """Only its kind, since an error's words can quote the work."""
        if self._span:
            from opentelemetry.trace import StatusCode

            self._span.set_attribute("error.type", str(kind))
            self._span.set_status(StatusCode.ERROR)

    def _set(self, attributes: dict[str, Any]) -> None:
        if self._span:
            self._span.set_attributes(attributes)


def of_run(team: str, cap_micros: int) -> AbstractContextManager[Span]:
    """A run that waits for a person, or changes workers, has one for each stretch of work."""
    return _span("invoke_workflow", team, {"gen_ai.workflow.name": team, "agentstore.cap_micros": cap_micros})


def of_call(call: CallReserved, api: str, *, is_closed: bool) -> AbstractContextManager[Span]:
    attributes = {
        "gen_ai.provider.name": api,
        "gen_ai.request.model": call.model,
        "gen_ai.request.max_tokens": call.max_output_tokens,
        "gen_ai.agent.name": call.role,
        "agentstore.step": call.step,
    }
    return _span("chat", call.model, attributes, is_closed=is_closed)


def of_tool(called: ToolCalled, *, is_closed: bool) -> AbstractContextManager[Span]:
    attributes = {"gen_ai.tool.name": called.tool, "gen_ai.tool.call.id": called.call, "agentstore.step": called.step}
    return _span("execute_tool", called.tool, attributes, is_closed=is_closed)


def collector() -> str:
    """Empty if tracing is off. Raises BadInput."""
    url = os.environ.get(URL_SETTING, "").strip()
    if url and not (url.startswith(("http://", "https://")) and url.isprintable() and urlsplit(url).hostname):
        raise BadInput(f"{URL_SETTING} must be an OTLP/HTTP address, such as http://127.0.0.1:4318/v1/traces.")
    return url


@functools.cache
def provider(url: str) -> "TracerProvider":
    """It is not made the global one, so no library's spans, whose content is not ours to vouch for, go with ours."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME") or "agentstore"
    made = TracerProvider(resource=Resource.create({"service.name": name}))
    made.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, timeout=EXPORT_TIMEOUT_S)))
    return made


@contextmanager
def _span(operation: str, target: str, attributes: dict[str, Any], *, is_closed: bool = True) -> Iterator[Span]:
    if not (url := collector()):
        yield Span()
        return
    from opentelemetry.trace import SpanKind

    run = {"gen_ai.conversation.id": RUN_ID.get()} if RUN_ID.get() else {}
    with (
        provider(url)
        .get_tracer("agentstore")
        .start_as_current_span(
            f"{operation} {target}",
            kind=SpanKind.CLIENT if operation == "chat" else SpanKind.INTERNAL,
            attributes={"gen_ai.operation.name": operation, **run, **attributes},
            record_exception=False,
            set_status_on_exception=False,
        ) as started
    ):
        span = Span(started, not is_closed and os.environ.get(CONTENT_SETTING, "").lower() in ("1", "true", "yes"))
        try:
            yield span
        except BaseException as error:
            span.failed(error.reason if isinstance(error, EndRun) else type(error).__name__)
            raise


def _message(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": _clipped(text)}]}


def _clipped(text: str) -> str:
    return well_formed(clip(text, MAX_CONTENT_CHARS))
