"""Chat Completions, as OpenAI, Ollama, vLLM, llama.cpp, OpenRouter, DeepSeek and Gemini serve it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import httpx2
import openai
import pydantic_core

from agents_runtime.core.model import Completion, Finish, Prompt
from agents_runtime.core.money import Usage
from agents_runtime.providers import faults, functions
from agents_runtime.providers.faults import count
from agents_runtime.providers.settings import Endpoint

LONGEST_SENT_LIMIT = 1_999  # llama.cpp unrolls a limit into its grammar, and refuses a longer one

_FINISHES: dict[str, Finish] = {"length": "truncated", "content_filter": "refused"}
_FAILED_FINISHES = {"error", "insufficient_system_resource"}


class Wire:
    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        self._endpoint = endpoint
        self._client = openai.AsyncOpenAI(
            api_key=endpoint.key or "none", base_url=endpoint.provider.url, max_retries=0, http_client=http
        )

    async def stream(self, prompt: Prompt, max_output_tokens: int, on_text: Callable[[str], None]) -> Completion:
        finish_reason, usage, refused = None, None, False
        call = functions.FirstCall(prompt.functions)
        try:
            async with await self._post(self._body(prompt, max_output_tokens)) as chunks:
                async for chunk in chunks:
                    usage = _usage(chunk["usage"]) if chunk.get("usage") else usage  # some repeat a running total
                    for choice in (chunk.get("choices") or [])[:1]:
                        finish_reason = str(choice.get("finish_reason") or "") or finish_reason
                        delta = choice.get("delta") or {}
                        if delta.get("content"):
                            on_text(str(delta["content"]))
                        for piece in delta.get("tool_calls") or []:
                            function = piece.get("function") or {}
                            call.add(piece.get("index"), function.get("name"), function.get("arguments"))
                        refused = refused or bool(delta.get("refusal"))
        except openai.APIStatusError as error:
            raise faults.classify(
                status=error.status_code,
                body=error.body,
                headers=error.response.headers,
                key=self._endpoint.key,
                sent_schema=prompt.schema is not None,
            ) from error
        except (
            openai.APIConnectionError,
            httpx2.HTTPError,
            ValueError,
            AttributeError,
            LookupError,
            TypeError,
        ) as error:
            raise faults.broken(error) from error
        except openai.APIError as error:
            raise faults.classify(status=200, body=error.body, headers={}, key=self._endpoint.key) from error
        if finish_reason is None or finish_reason in _FAILED_FINISHES:
            raise faults.unfinished()
        call.write(on_text)
        return Completion("refused" if refused else _FINISHES.get(finish_reason, "complete"), usage)

    async def _post(self, body: dict[str, Any]) -> "openai.AsyncStream[Any]":
        """The SDK's typed method walks every message and builds a model of every chunk: half the cost of a turn."""
        return await self._client.post(
            "/chat/completions",
            content=pydantic_core.to_json(body),
            options={"security": {"bearer_auth": True}},
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )

    def _body(self, prompt: Prompt, max_output_tokens: int) -> dict[str, Any]:
        provider = self._endpoint.provider
        # Ollama ignores max_completion_tokens, and OpenAI's reasoning models refuse max_tokens.
        limit_field = provider.limit_field or ("max_completion_tokens" if provider.is_openai_itself else "max_tokens")
        body: dict[str, Any] = {
            "model": self._endpoint.spec.name,
            "messages": [{"role": message.role, "content": message.text} for message in prompt.messages],
            "stream": True,
            "stream_options": {"include_usage": True},
            limit_field: max_output_tokens,
        }
        if provider.is_openai_itself:
            body["service_tier"] = "default"  # a project's own default may cost more than the listed price
        if provider.temperature is not None:
            body["temperature"] = provider.temperature
        if prompt.schema is not None:
            schema = _without_long_limits(prompt.schema)
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        if prompt.functions:
            body["tools"] = [
                {"type": "function", "function": asdict(function) | {"name": name}}
                for name, function in functions.by_wire_name(prompt.functions).items()
            ]
        return body


def _without_long_limits(schema: Any) -> Any:
    """They are still checked when the reply is read."""
    if isinstance(schema, list):
        return [_without_long_limits(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_long_limits(value)
        for key, value in schema.items()
        if not (key in ("maxLength", "maxItems") and isinstance(value, int) and value > LONGEST_SENT_LIMIT)
    }


def _usage(reported: dict[str, Any]) -> Usage:
    prompt = count(reported.get("prompt_tokens"))
    details = given if isinstance(given := reported.get("prompt_tokens_details"), dict) else {}
    read = min(prompt, count(details.get("cached_tokens") or reported.get("prompt_cache_hit_tokens")))
    written = min(prompt - read, count(details.get("cache_write_tokens")))
    # Gemini leaves thinking out of completion_tokens, but not out of the total.
    output = max(count(reported.get("completion_tokens")), count(reported.get("total_tokens")) - prompt)
    return Usage(prompt - read - written, output, cache_read_tokens=read, cache_write_tokens=written)
