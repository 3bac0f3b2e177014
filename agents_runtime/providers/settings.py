"""Which priced model serves each tier, from AGENTSTORE_MODEL* and the operator's models.yaml."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import ModelSpec, Tier
from agents_runtime.core.money import Price, parse_usd
from agents_runtime.language import document
from agents_runtime.language.sections import Section, read_section, suggest

DEFAULT_CONTEXT_TOKENS = 32_768
DEFAULT_OUTPUT_TOKENS = 8_192
MIN_CONTEXT_TOKENS = 1_024
DEFAULT_DEADLINE_S = 600
TIERS: tuple[Tier, ...] = get_args(Tier)
_NO_MODELS = "{providers: {}, models: {}, tiers: {}}"


def _rate(text: object) -> int:
    try:
        return parse_usd(str(text))
    except BadInput as error:
        raise ValueError(str(error)) from error


def _base_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
        raise ValueError("must be an http or https address, such as http://127.0.0.1:8080/v1.")
    return url


Rate = Annotated[int, BeforeValidator(_rate)]


class Provider(Section):
    api: Literal["openai", "anthropic"] = "openai"
    url: Annotated[str, AfterValidator(_base_url)]
    key_setting: str | None = Field(None, pattern=r"^AGENTSTORE_[A-Z0-9_]+$")
    concurrency: int = Field(512, ge=1, le=10_000)
    limit_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    schemas: bool = True
    tools: bool | None = None  # whether its models call tools natively
    temperature: float | None = Field(None, ge=0, le=2)  # left out by default: reasoning models refuse it

    def price(self, input: int, output: int, cache_read: int | None = None, cache_write: int | None = None) -> Price:
        if cache_write is None:  # OpenAI's newer models write to their cache unasked, for a quarter more
            cache_write = input * 5 // 4 if self.is_openai_itself else input
        return Price(input, output, input if cache_read is None else cache_read, cache_write)

    @property
    def is_openai_itself(self) -> bool:
        return urlsplit(self.url).hostname == "api.openai.com"


class _Rates(Section):
    input: Rate
    output: Rate
    cache_read: Rate | None = None
    cache_write: Rate | None = None


class _Model(Section):
    provider: str
    price: _Rates
    context_tokens: int = Field(DEFAULT_CONTEXT_TOKENS, ge=MIN_CONTEXT_TOKENS)
    max_output_tokens: int = Field(DEFAULT_OUTPUT_TOKENS, ge=1)
    deadline_s: float = Field(DEFAULT_DEADLINE_S, gt=0, le=3600)
    by_name: bool = False  # whether a role may ask for it


class _ModelsFile(Section):
    providers: dict[str, Provider]
    models: dict[str, _Model]
    tiers: dict[Tier, str]


@dataclass(frozen=True)
class Endpoint:
    """A model, and how to reach it."""

    spec: ModelSpec
    provider: Provider
    key: str = field(default="", repr=False)
    origin: str = field(default="", compare=False)  # where it was set, in the operator's words


Endpoints = Mapping[str, Endpoint]  # by tier, and by name


def configured() -> Endpoints | None:
    """The operator's models, or None if they have named none. Raises BadInput for one that is unpriced or unclear."""
    for_all = _from_environment()
    listed, endpoint = _from_file()
    by_name = {name: endpoint(name) for name, model in listed.models.items() if model.by_name}
    listed_tiers = {tier: endpoint(name) for tier, name in listed.tiers.items()}
    tiers = {**(dict.fromkeys(TIERS, for_all) if for_all else {}), **listed_tiers}
    if not tiers:
        return None
    only_one = next(iter(tiers.values()))
    return by_name | {tier: tiers.get(tier, only_one) for tier in TIERS}


def available() -> dict[str, Endpoint]:
    """By name, every model that could serve a tier. One whose provider or key is missing is left out."""
    for_all = _from_environment()
    listed, endpoint = _from_file()
    usable = {for_all.spec.name: for_all} if for_all else {}
    for name in listed.models:
        with suppress(BadInput):
            usable[name] = endpoint(name)
    return usable


def _from_environment() -> Endpoint | None:
    name, url, price, context = (_setting(f"AGENTSTORE_MODEL{end}") for end in ("", "_URL", "_PRICE", "_CONTEXT"))
    if not name and not url:
        return None
    if not name or not url:
        raise BadInput("Set both AGENTSTORE_MODEL (its name) and AGENTSTORE_MODEL_URL (an OpenAI-compatible base URL).")
    if price.count(",") != 1:
        raise BadInput(
            f"The model {name} has no price, so no cap could hold. Set AGENTSTORE_MODEL_PRICE to IN,OUT in dollars "
            "per million tokens, such as 0.40,1.60."
        )
    try:
        input_rate, output_rate = map(parse_usd, price.split(","))
    except BadInput as error:
        raise BadInput(f"AGENTSTORE_MODEL_PRICE: {error}") from error
    if context and not (context.isdecimal() and len(context) < 10 and int(context) >= MIN_CONTEXT_TOKENS):
        raise BadInput(f"AGENTSTORE_MODEL_CONTEXT must be a whole number of tokens, {MIN_CONTEXT_TOKENS} or more.")
    key, context_tokens = _key("AGENTSTORE_MODEL_KEY"), int(context or DEFAULT_CONTEXT_TOKENS)
    try:
        endpoint = endpoint_of(name, url, (input_rate, output_rate), key=key, context_tokens=context_tokens)
    except ValueError as error:
        raise BadInput(f"AGENTSTORE_MODEL_URL: {error}") from error
    return replace(endpoint, origin="AGENTSTORE_MODEL")


def endpoint_of(name: str, url: str, rates: tuple[int, int], *, key: str, context_tokens: int) -> Endpoint:
    """An OpenAI-compatible model. Raises ValueError for its address."""
    provider = Provider(url=_base_url(url))
    spec = ModelSpec(name, provider.price(*rates), context_tokens, DEFAULT_OUTPUT_TOKENS, DEFAULT_DEADLINE_S)
    return Endpoint(spec, provider, key)


def _from_file() -> tuple[_ModelsFile, Callable[[str], Endpoint]]:
    """What it lists, and a way to reach each model. Only a model that is asked for needs its key."""
    path = folders.home() / "models.yaml"
    source = document.parse(document.read_text(path) if path.exists() else _NO_MODELS, source=str(path))
    listed = read_section(_ModelsFile, source)

    def refuse(location: document.Location, message: str) -> document.InvalidDocument:
        return document.InvalidDocument(source.source, [source.problem(location, message)])

    for tier, name in listed.tiers.items():
        if name not in listed.models:
            raise refuse(("tiers", tier), f"is not a listed model. {suggest(name, listed.models)}")

    def endpoint(name: str) -> Endpoint:
        model = listed.models[name]
        if (provider := listed.providers.get(model.provider)) is None:
            hint = suggest(model.provider, listed.providers)
            raise refuse(("models", name, "provider"), f"is not a listed provider. {hint}")
        key = _key(provider.key_setting) if provider.key_setting else ""
        if provider.key_setting and not key:
            raise refuse(("providers", model.provider, "key_setting"), f"{provider.key_setting} is not set. Set it.")
        price = provider.price(**model.price.model_dump())
        calls_tools = provider.api == "anthropic" if provider.tools is None else provider.tools
        spec = ModelSpec(name, price, model.context_tokens, model.max_output_tokens, model.deadline_s, calls_tools)
        return Endpoint(spec, provider, key, path.name)

    return listed, endpoint


def _key(setting: str) -> str:
    key = _setting(setting)
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{setting} holds a character that no API key does. Copy it again.")
    return key


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()
