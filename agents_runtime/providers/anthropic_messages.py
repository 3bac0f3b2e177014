"""Anthropic's Messages API."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anthropic
import httpx2

from agents_runtime.core.model import Completion, Finish, Prompt
from agents_runtime.core.money import Usage
from agents_runtime.providers import faults, functions
from agents_runtime.providers.settings import Endpoint

_FINISHES: dict[str, Finish] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
    "schema_enforcement_failed": "refused",
}
_COUNTS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cache_read_input_tokens",
    "cache_write_tokens": "cache_creation_input_tokens",
}


class Wire:
    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        self._endpoint = endpoint
        self._client = anthropic.AsyncAnthropic(
            api_key=endpoint.key or "none",
            base_url=endpoint.provider.url,
            max_retries=0,
            http_client=http,
            open_telemetry=False,
        )

    async def stream(self, prompt: Prompt, max_output_tokens: int, on_text: Callable[[str], None]) -> Completion:
        stop_reason, stopped = None, False
        counts: dict[str, int] = {}
        call = functions.FirstCall(prompt.functions)
        try:
            async with await self._client.messages.create(**self._body(prompt, max_output_tokens)) as events:
                async for event in events:
                    if event.type == "message_start":
                        counts |= _counts(event.message.usage) | {"output_tokens": 0}
                    elif event.type == "content_block_delta" and event.delta.type == "text_delta":
                        on_text(str(event.delta.text))
                    elif event.type == "content_block_start" and event.content_block.type == "tool_use":
                        call.add(event.index, event.content_block.name, "")
                    elif event.type == "content_block_delta" and event.delta.type == "input_json_delta":
                        call.add(event.index, None, event.delta.partial_json)
                    elif event.type == "message_delta":
                        counts |= _counts(event.usage)  # running totals, never to be added up
                        stop_reason = str(event.delta.stop_reason or "") or stop_reason
                    stopped = stopped or event.type == "message_stop"
        except anthropic.APIStatusError as error:
            raise faults.classify(
                status=error.status_code,
                body=error.body,
                headers=error.response.headers,
                key=self._endpoint.key,
                sent_schema=prompt.schema is not None,
            ) from error
        except (anthropic.APIError, httpx2.HTTPError, ValueError, AttributeError, TypeError) as error:
            raise faults.broken(error) from error
        if not stopped or stop_reason is None:
            raise faults.unfinished()
        call.write(on_text)
        return Completion(_FINISHES.get(stop_reason, "complete"), Usage(**counts))

    def _body(self, prompt: Prompt, max_output_tokens: int) -> dict[str, Any]:
        turns = [{"role": each.role, "content": each.text} for each in prompt.messages if each.role != "system"]
        body: dict[str, Any] = {
            "model": self._endpoint.spec.name,
            "messages": turns,
            "max_tokens": max_output_tokens,
            "stream": True,
        }
        if system := "\n\n".join(each.text for each in prompt.messages if each.role == "system"):
            body["system"] = system
        if prompt.schema is not None:
            # The API takes a subset of JSON Schema. What cannot be reduced to it is only checked locally.
            with suppress(ValueError, TypeError, AssertionError):
                schema = anthropic.transform_schema(prompt.schema)
                body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        if prompt.functions:
            body["tools"] = [
                {"name": name, "description": function.description, "input_schema": function.parameters}
                for name, function in functions.by_wire_name(prompt.functions).items()
            ]
        return body


def _counts(reported: object) -> dict[str, int]:
    given = {ours: getattr(reported, theirs, None) for ours, theirs in _COUNTS.items()}
    return {name: faults.count(value) for name, value in given.items() if value is not None}
