import asyncio
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import Price
from agents_runtime.effects.budget import Budget, CapReached
from agents_runtime.effects.limits import RunLimits
from agents_runtime.engine.order import Order
from agents_runtime.engine.preflight import preflight
from agents_runtime.template import parse_team
from agents_runtime.testing.model_server import Answer
from tests.support.teams import EIGHT_AT_ONCE, THREE_FILES, team
from tests.support.waiting import eventually

ONE_CALL = team("- {id: a, role: writer, ask: hi}")
OUTPUT_ONLY = Price.flat(input=0, output=1_000_000)  # so a call of EIGHT_AT_ONCE reserves 1,000


def most_committed(journal):
    """The high-water mark of spent plus reserved."""
    amounts, most = {}, 0
    for event in (entry.event for entry in journal.entries):
        if event.type in ("call.reserved", "call.settled"):
            amounts[event.call] = event.reserved_micros if event.type == "call.reserved" else event.charged_micros
            most = max(most, sum(amounts.values()))
    return most


async def test_eight_parallel_calls_overlap(bench, model):
    all_eight = threading.Barrier(8, timeout=30)
    model.script = lambda _: f"arrived {all_eight.wait()}"
    ended = await bench.run(EIGHT_AT_ONCE)
    assert sorted(ended.outputs["all"].values()) == [f"arrived {n}" for n in range(8)]


async def test_calls_that_do_not_fit_wait_for_their_siblings(bench, model):
    bench.configure(price=OUTPUT_ONLY)
    pause = threading.Event()
    model.script = lambda _: Answer("ok", pause=pause)
    run = asyncio.create_task(bench.run(EIGHT_AT_ONCE, cap=3_400))
    await eventually(lambda: len(bench.events("call.text")) >= 3)
    assert len(model.requests) == 3
    pause.set()
    assert ((await run).status, bench.ended.spent_micros) == ("succeeded", 8 * 50)
    assert most_committed(bench.journal) <= 3_400


@pytest.mark.parametrize("cap", [300, 1_000, 3_400, 7_100])
async def test_eight_parallel_calls_that_each_use_their_whole_limit_never_pass_the_cap(bench, model, cap):
    bench.configure(price=OUTPUT_ONLY)
    model.script = lambda request: Answer("ok", usage=(10, request.body["max_tokens"]))
    ended = await bench.run(EIGHT_AT_ONCE, cap=cap)
    assert (ended.status, ended.stop_reason) == ("out_of_budget", "cap_reached")
    assert ended.spent_micros == sum(request.body["max_tokens"] for request in model.requests)
    assert cap - 256 < ended.spent_micros <= most_committed(bench.journal) <= cap


@given(
    st.integers(0, 5_000), st.lists(st.tuples(st.integers(0, 500), st.integers(1, 900), st.floats(0, 1)), max_size=12)
)
def test_no_order_of_calls_passes_the_cap_or_leaves_a_reservation(cap, calls):
    budget = Budget(cap_micros=cap)

    async def call(prompt, output, share):
        try:
            reservation = await budget.reserve(
                Price.flat(input=700_000, output=1_300_000), prompt_tokens=prompt, output_tokens=output
            )
        except CapReached:
            return
        for _ in range(prompt % 4):
            await asyncio.sleep(0)
        assert budget.spent_micros + budget.reserved_micros <= cap
        budget.settle(reservation, charged_micros=int(reservation.micros * share))

    async def all_calls():
        await asyncio.gather(*(call(*each) for each in calls))

    asyncio.run(all_calls())
    assert budget.reserved_micros == 0


async def test_every_attempt_is_reserved_and_a_providers_fault_is_free(bench, model):
    model.replies(Answer(status=500), Answer("half a reply", cut=True), "whole")
    ended = await bench.run(ONE_CALL)
    assert (ended.outputs, ended.spent_micros, len(bench.events("call.reserved"))) == ({"a": "whole"}, 200, 3)
    refused, cut, _ = bench.events("call.settled")
    assert (refused.absorbed_micros, cut.charged_micros, cut.absorbed_micros > 0) == (0, 0, True)


@pytest.mark.parametrize("usage", [None, (0, 0), (100, 0)])
async def test_unknown_usage_is_estimated_and_never_free(bench, model, usage):
    model.replies(Answer("word " * 60, usage=usage))
    await bench.run(ONE_CALL)
    (settled,) = bench.events("call.settled")
    assert (settled.estimated, settled.usage.output_tokens) == (True, 100)
    assert 200 < settled.charged_micros < bench.events("call.reserved")[0].reserved_micros


async def test_an_overrun_is_the_platforms_loss(bench, model, caplog):
    model.replies(Answer("ok", usage=(100, 1_000_000)))
    ended = await bench.run(ONE_CALL, cap=10_000)
    assert ended.spent_micros == bench.events("call.reserved")[0].reserved_micros <= 10_000
    assert bench.events("call.settled")[0].absorbed_micros == 2_000_100 - ended.spent_micros
    assert "overran" in caplog.text


async def test_stop_cuts_the_call_charges_what_was_used_and_starts_nothing(bench, model):
    model.replies("first", Answer("second, which is long", pause=threading.Event()))
    run = asyncio.create_task(bench.run(THREE_FILES))
    await eventually(lambda: any("second" in each.text for each in bench.events("call.text")))
    bench.halt.stop()
    ended = await run
    cut = bench.events("call.settled")[1]
    assert (ended.status, list(ended.files), len(model.requests)) == ("stopped", ["one.txt"], 2)
    assert (cut.outcome, cut.estimated, ended.spent_micros) == ("stopped", True, 200 + cut.charged_micros)
    assert 0 < cut.charged_micros < 200


async def test_stop_ends_a_sandbox_and_the_calls_that_were_waiting_cost_nothing(bench, model):
    bench.configure(price=OUTPUT_ONLY)
    model.script = lambda _: Answer("a reply", pause=threading.Event())
    run = asyncio.create_task(
        bench.run(EIGHT_AT_ONCE + "      - {id: slow, run: sleep 600, timeout_s: 600}", cap=1_000)
    )
    await eventually(lambda: bench.events("call.text"))
    bench.halt.stop()
    assert ((await run).status, len(bench.events("call.settled")), bench.events("check")) == ("stopped", 1, [])


async def test_a_run_has_a_time_limit(bench, model):
    bench.limits = RunLimits(duration_s=0.05)
    model.replies(Answer("slow", pause=threading.Event()))
    assert (await bench.run(ONE_CALL)).stop_reason == "time_limit"


async def test_the_smallest_cap_that_is_admitted_buys_the_first_call(bench, model):
    bench.configure(price=OUTPUT_ONLY)
    specs = {"smart": bench.spec, "fast": bench.spec}
    for template in (ONE_CALL, EIGHT_AT_ONCE):
        with pytest.raises(BadInput, match=r"too small for one model call.*\$0\.000256"):
            await preflight(Order(parse_team(template), "a goal", 255), specs)
    await preflight(Order(parse_team(ONE_CALL), "a goal", 256), specs)
    model.replies("ok")
    assert (await bench.run(ONE_CALL, cap=256)).status == "succeeded"


async def test_a_cap_too_small_is_refused_even_when_a_command_comes_first(bench):
    order = Order(parse_team(team("- {id: a, run: ls}\n- {id: b, role: writer, ask: hi}")), "a goal", 1)
    with pytest.raises(BadInput, match="too small"):
        await preflight(order, {"smart": bench.spec, "fast": bench.spec})


async def test_a_provider_that_ignores_the_limit_uses_up_the_cap(bench, model):
    model.script = lambda _: Answer("ok", usage=(100, 50_000))
    ended = await bench.run(THREE_FILES, cap=100_000)
    assert (ended.stop_reason, len(model.requests)) == ("cap_reached", 1)


@pytest.mark.parametrize(
    ("answer", "tokens"), [(Answer(truncated=True, usage=None), 2_000), (Answer("x", usage=(0, 900)), 900)]
)
async def test_output_that_is_not_in_the_text_is_still_counted(bench, model, answer, tokens):
    model.replies(answer, "ok")
    await bench.run(ONE_CALL)
    assert bench.events("call.settled")[0].usage.output_tokens == tokens


async def test_a_fault_of_our_own_settles_open_calls_for_free_and_keeps_the_files(bench, model):
    async def put(digest, content):
        if content == b"two\n":
            await eventually(lambda: model.requests)
            raise OSError(28, "No space left on device")

    bench.journal.put = put
    model.replies(Answer("slow", pause=threading.Event()))
    branches = "{id: a, text: one, writes: a}, {id: b, text: two, writes: b}, {id: c, role: writer, ask: hi}"
    ended = await bench.run(team(f"- {{id: all, parallel: [{branches}]}}"))
    assert (ended.stop_reason, "No space" in ended.detail, list(ended.files)) == ("platform_fault", True, ["a"])
    assert [(each.outcome, each.charged_micros) for each in bench.events("call.settled")] == [("lost", 0)]
