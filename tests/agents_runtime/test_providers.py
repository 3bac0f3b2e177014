import asyncio
import os
import threading

import pytest

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import Fault, Message, Prompt, ProviderError
from agents_runtime.core.money import Price, Usage
from agents_runtime.providers import settings
from agents_runtime.providers.settings import Provider
from agents_runtime.testing.model_server import Answer
from tests.support.teams import EIGHT_AT_ONCE, team
from tests.support.waiting import eventually

SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"]}
PROMPT = Prompt((Message("system", "Be brief."), Message("user", "Hello")))


@pytest.fixture(params=["openai", "anthropic"])
def either(request, bench):
    bench.provider = Provider(api=request.param, url=bench.server.url)
    return bench


async def ask(bench, prompt=PROMPT):
    pieces = []
    completion = await bench.models["smart"].stream(prompt, max_output_tokens=77, on_text=pieces.append)
    return pieces, completion


async def fault_of(bench):
    with pytest.raises(ProviderError) as raised:
        await ask(bench)
    return raised.value


async def test_a_reply_streams_with_its_usage(either, model):
    model.replies(Answer("héllo!", usage=(11, 7), truncated=True))
    pieces, completion = await ask(either)
    assert (pieces, completion.finish, completion.usage) == (["hél", "lo!"], "truncated", Usage(11, 7))
    (request,) = model.requests
    assert request.body["max_tokens"] == 77
    assert "Be brief." in request.text
    assert "temperature" not in request.body


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (Answer(status=500), Fault.PASSING),
        (Answer(status=529, error={"type": "overloaded_error"}), Fault.PASSING),
        (Answer(status=429), Fault.PASSING),
        (Answer("half", cut=True), Fault.PASSING),
        (Answer(events=[]), Fault.PASSING),
        (Answer(events=[{"type": "error", "error": {"type": "overloaded_error"}}]), Fault.PASSING),
        (Answer(events=[{"type": "error", "error": {"type": "invalid_request_error"}}]), Fault.PERMANENT),
        (Answer(status=429, error={"type": "insufficient_quota"}), Fault.PERMANENT),
        (Answer(status=429, error={"details": {"error_code": "enforced_spend_limit_reached"}}), Fault.PERMANENT),
        (Answer(status=402), Fault.PERMANENT),
        (Answer(status=400, error={"message": "prompt is too long"}), Fault.CONTEXT_OVERFLOW),
        (Answer(status=400, error=[{"code": "context_length_exceeded"}]), Fault.CONTEXT_OVERFLOW),
    ],
)
async def test_a_failure_is_classified_after_exactly_one_request(either, model, answer, fault):
    model.script = lambda _: answer
    assert (await fault_of(either)).fault is fault
    assert len(model.requests) == 1


@pytest.mark.parametrize("status", [400, 401])
async def test_an_error_never_quotes_the_key(either, model, status):
    model.replies(Answer(status=status, error={"message": "Bad key: the-key"}))
    assert "the-key" not in str(await fault_of(either))


async def test_retry_after_is_passed_on(either, model):
    model.replies(Answer(status=429, headers={"Retry-After": "7"}))
    assert (await fault_of(either)).retry_after_s == 7


async def test_a_stalled_stream_meets_our_own_deadline(either, model):
    model.replies(Answer("never finished", pause=threading.Event()))
    either.configure(deadline_s=0.2)
    assert "no whole reply within 0.2 s" in str(await fault_of(either))


async def test_a_server_that_is_gone_is_worth_another_attempt(either, model):
    model.close()
    assert (await fault_of(either)).fault is Fault.PASSING


async def test_vendors_variables_are_not_used(either, model, monkeypatch):
    for vendor in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
            monkeypatch.setenv(f"{vendor}_{name}", "not-ours")
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "X-Extra: not-ours")
    model.replies("hi")
    await ask(either)
    sent = " ".join(model.requests[0].headers.values())
    assert "not-ours" not in sent
    assert "the-key" in sent
    assert os.environ["OPENAI_ORG_ID"] == "not-ours"


@pytest.mark.parametrize(
    ("reported", "usage"),
    [
        ({"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 103}, Usage(9, 94)),
        ({"prompt_tokens": 9, "completion_tokens": 1, "prompt_cache_hit_tokens": 4}, Usage(5, 1, 4)),
        (
            {
                "prompt_tokens": 9,
                "completion_tokens": 1,
                "prompt_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 2},
            },
            Usage(3, 1, 4, 2),
        ),
        ({"prompt_tokens": -9, "completion_tokens": None}, Usage(0, 0)),
    ],
)
async def test_the_last_usage_of_an_openai_stream_counts(bench, model, reported, usage):
    running = {"choices": [{"delta": {"content": "x"}}], "usage": {"prompt_tokens": 9, "completion_tokens": 1}}
    model.replies(Answer(events=[running, {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": reported}]))
    assert (await ask(bench))[1].usage == usage


async def test_anthropics_counts_are_totals_and_its_cache_is_extra(bench, model):
    bench.provider = Provider(api="anthropic", url=model.url)
    opening = {"input_tokens": 5, "output_tokens": 1, "cache_read_input_tokens": 40, "cache_creation_input_tokens": 7}
    events = [
        {"type": "message_start", "message": {"usage": opening}},
        {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 10}},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "refusal"},
            "usage": {"output_tokens": 25, "input_tokens": None},
        },
        {"type": "message_stop"},
    ]
    model.replies(Answer(events=events))
    _, completion = await ask(bench, Prompt(PROMPT.messages, SCHEMA))
    assert (completion.finish, completion.usage) == ("refused", Usage(5, 25, 40, 7))
    assert model.requests[0].body["output_config"]["format"]["schema"]["required"] == ["a"]


async def test_the_limit_goes_in_the_field_that_the_operator_names(bench, model):
    bench.provider = Provider(url=model.url, limit_field="max_completion_tokens")
    model.replies("hi")
    await ask(bench)
    assert model.requests[0].body["max_completion_tokens"] == 77
    assert "max_tokens" not in model.requests[0].body


async def test_a_server_without_schemas_is_asked_again_without_and_the_reply_still_checked(bench, model):
    model.replies(Answer(status=400, error={"message": "response_format is not supported"}), '{"a": "x"}', '{"a": 1}')
    ended = await bench.run(team(f"- {{id: n, role: writer, ask: hi, returns: {SCHEMA}}}"))
    assert ended.outputs == {"n": {"a": 1}}
    assert ["response_format" in request.body for request in model.requests] == [True, False, False]


async def test_a_provider_gets_no_more_calls_at_once_than_its_limit(bench, model):
    bench.provider = Provider(url=model.url, concurrency=3)
    pause = threading.Event()
    model.script = lambda _: Answer("ok", pause=pause)
    run = asyncio.create_task(bench.run(EIGHT_AT_ONCE))
    await eventually(lambda: len(bench.events("call.text")) >= 3)
    assert len(model.requests) == 3
    pause.set()
    assert (await run).status == "succeeded"


MODELS_FILE = """\
providers:
  big: {api: anthropic, url: "http://127.0.0.1:9", key_setting: AGENTSTORE_BIG_KEY}
models:
  large:
    provider: big
    price: {input: 3, output: 15, cache_read: 0.30, cache_write: 3.75}
tiers: {smart: large}
"""
ONE_MODEL = {
    "AGENTSTORE_MODEL": "small",
    "AGENTSTORE_MODEL_URL": "http://127.0.0.1:9/v1",
    "AGENTSTORE_MODEL_PRICE": "0.1, 0.4",
}


@pytest.fixture
def operator(monkeypatch):
    def configure(file=None, **variables):
        for name, value in {**ONE_MODEL, "AGENTSTORE_BIG_KEY": "k", **variables}.items():
            monkeypatch.setenv(name, value)
        if file:
            (folders.home() / "models.yaml").write_text(file)
        return settings.configured()

    return configure


def test_the_file_maps_tiers_over_the_one_model(operator):
    tiers = operator(MODELS_FILE)
    assert tiers["smart"].spec.price == Price(3_000_000, 15_000_000, 300_000, 3_750_000)
    assert tiers["fast"].spec.price == Price.flat(input=100_000, output=400_000)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"AGENTSTORE_MODEL_PRICE": ""}, "has no price"),
        ({"AGENTSTORE_MODEL_PRICE": "1,-2"}, "AGENTSTORE_MODEL_PRICE"),
        ({"AGENTSTORE_MODEL_URL": ""}, "Set both"),
        ({"AGENTSTORE_MODEL_URL": "127.0.0.1:9"}, "AGENTSTORE_MODEL_URL: must be an http"),
        ({"AGENTSTORE_MODEL_CONTEXT": "8k"}, "AGENTSTORE_MODEL_CONTEXT"),
        ({"file": MODELS_FILE.replace("    price", "    #")}, r"models.yaml:4: models.large.price: is missing"),
        ({"file": MODELS_FILE.replace("AGENTSTORE_BIG", "ANTHROPIC_API")}, "key_setting: must match"),
        ({"file": MODELS_FILE.replace("smart: large", "smart: larg")}, "Did you mean 'large'"),
        ({"file": MODELS_FILE, "AGENTSTORE_BIG_KEY": ""}, "AGENTSTORE_BIG_KEY is not set"),
    ],
)
def test_unusable_settings_name_the_cause(operator, change, expected):
    with pytest.raises(BadInput, match=expected):
        operator(**change)
