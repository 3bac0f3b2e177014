"""What the engine needs from a language model."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import asdict, dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, Literal, Protocol

from agents_runtime.core.money import Price, Usage

Tier = Literal["smart", "fast"]
JsonSchema = dict[str, Any]
Finish = Literal["complete", "truncated", "refused"]

MESSAGE_OVERHEAD_TOKENS = 16
HIDDEN_PROMPT_TOKENS = 1024  # providers add instructions of their own, and bill them
TYPICAL_BYTES_PER_TOKEN = 3  # code and Chinese are near 3; English is near 4


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str

    # A long conversation sends the same messages again at each turn, so what is worked out from one is kept.
    @cached_property
    def size(self) -> int:
        return len(self.text.encode())

    @cached_property
    def digest(self) -> str:
        return short_digest(f"{self.role}:{self.text}")


@dataclass(frozen=True)
class Function:
    name: str
    description: str
    parameters: JsonSchema


@dataclass(frozen=True)
class Prompt:
    messages: tuple[Message, ...]
    schema: JsonSchema | None = None
    functions: tuple[Function, ...] = ()  # a call to one comes back as text: {"tool": NAME, "arguments": {...}}

    @cached_property
    def most_tokens(self) -> int:
        """An upper bound for reservations. It rests on a token covering at least one byte."""
        sizes = [*self._sizes, *([len(json.dumps(self.schema))] if self.schema else [])]
        return sum(sizes) + MESSAGE_OVERHEAD_TOKENS * len(sizes) + HIDDEN_PROMPT_TOKENS

    @cached_property
    def likely_tokens(self) -> int:
        return sum(-(-size // TYPICAL_BYTES_PER_TOKEN) + MESSAGE_OVERHEAD_TOKENS for size in self._sizes)

    @cached_property
    def _sizes(self) -> list[int]:
        return [each.size for each in self.messages] + [len(json.dumps(asdict(each))) for each in self.functions]


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // TYPICAL_BYTES_PER_TOKEN)


@dataclass(frozen=True)
class Completion:
    """How a stream ended. `usage` is None when the provider gave none; that is unknown, not free."""

    finish: Finish
    usage: Usage | None


class Fault(Enum):
    PASSING = auto()  # worth another attempt
    THROTTLED = auto()  # likewise, but a refusal if it lasts
    PERMANENT = auto()
    CONTEXT_OVERFLOW = auto()


class ProviderError(Exception):
    def __init__(self, fault: Fault, detail: str, *, retry_after_s: float = 0, status: int | None = None) -> None:
        super().__init__(detail)
        self.fault = fault
        self.retry_after_s = retry_after_s
        self.status = status  # of HTTP, if the provider answered


@dataclass(frozen=True)
class ModelSpec:
    name: str
    price: Price
    context_tokens: int
    max_output_tokens: int
    deadline_s: float
    calls_tools: bool = False  # natively; otherwise it is asked for JSON
    api: str = field(default="unknown", compare=False)  # for traces


class Model(Protocol):
    @property
    def spec(self) -> ModelSpec: ...

    def slot(self) -> AbstractAsyncContextManager[object]:
        """Waits until the provider's concurrency limit admits one more call."""

    async def stream(self, prompt: Prompt, *, max_output_tokens: int, on_text: Callable[[str], None]) -> Completion:
        """Makes exactly one request, with no retry. Raises ProviderError."""


Models = Mapping[str, Model]  # by tier, and by name
