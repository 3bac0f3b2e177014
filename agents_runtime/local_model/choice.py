"""Which model suits this machine, and how the engine should address it."""

import os
import re

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import ModelSpec
from agents_runtime.core.money import Price
from agents_runtime.providers.settings import TIERS, Endpoint, Endpoints, Provider

CONTEXT_TOKENS = 8_192
MAX_OUTPUT_TOKENS = 2_048
DEADLINE_S = 900
# Sent with each call, since Ollama otherwise uses 1.0 whatever the model says. Above 0, so a second try differs.
TEMPERATURE = 0.4
NOMINAL_PRICE = Price.flat(input=500_000, output=2_000_000, nominal=True)

# All are under the Apache 2.0 licence and use the ChatML prompt format.
_LARGE = "Qwen/Qwen2.5-Coder-7B-Instruct"
_SMALL = "Qwen/Qwen2.5-Coder-1.5B-Instruct"
_FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def candidates() -> list[str]:
    """Repositories on huggingface.co, best first."""
    if chosen := os.environ.get("AGENTSTORE_LOCAL_MODEL", "").strip():
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", chosen, re.ASCII):
            raise BadInput(f"AGENTSTORE_LOCAL_MODEL must name a repository on huggingface.co, such as {_FALLBACK}.")
        return [chosen]
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    is_large_machine = memory_gib >= 15 and (os.cpu_count() or 1) >= 8
    return [_LARGE, _SMALL, _FALLBACK] if is_large_machine else [_SMALL, _FALLBACK]


def served_name(repository: str) -> str:
    return repository.split("/")[1].lower()


def endpoints(*, name: str, port: int) -> Endpoints:
    spec = ModelSpec(name, NOMINAL_PRICE, CONTEXT_TOKENS, MAX_OUTPUT_TOKENS, DEADLINE_S)
    # One call at a time: a second would halve the speed of the first, and wait out its deadline.
    provider = Provider(url=f"http://127.0.0.1:{port}/v1", concurrency=1, temperature=TEMPERATURE)
    return dict.fromkeys(TIERS, Endpoint(spec, provider))
