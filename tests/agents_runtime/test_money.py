import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import MAX_MICROS, Price, Usage, format_usd, parse_usd

rates = st.integers(0, 100_000_000)
tokens = st.integers(0, 1_000_000)
prices = st.builds(Price, rates, rates, rates, rates)


@pytest.mark.parametrize(
    ("text", "micros"), [("1", 1_000_000), (" $0.50 ", 500_000), (".1", 100_000), ("2.", 2_000_000), ("0.0000010", 1)]
)
def test_dollars_are_read_exactly(text, micros):
    assert parse_usd(text) == micros


@pytest.mark.parametrize(
    "text", ["", ".", "$", "-1", "1,50", "1e3", "nan", "inf", "0.0000001", "٣", "1000001", "9" * 5000]
)
def test_anything_else_is_refused(text):
    with pytest.raises(BadInput):
        parse_usd(text)


@given(st.integers(0, MAX_MICROS))
def test_an_amount_is_shown_without_rounding(micros):
    assert parse_usd(format_usd(micros).replace(",", "")) == micros


@given(prices, st.builds(Usage, tokens, tokens, tokens, tokens))
def test_no_mix_of_cached_tokens_costs_more_than_the_worst_case(price, usage):
    worst = price.worst_case_micros(prompt_tokens=usage.prompt_tokens, output_tokens=usage.output_tokens)
    assert price.cost_micros(usage) <= worst


@given(prices, st.integers(0, 10_000_000), st.integers(0, 10_000))
def test_the_affordable_reply_is_the_longest_that_fits(price, micros, prompt):
    granted = price.affordable_output_tokens(micros=micros, prompt_tokens=prompt, at_most=5000)
    assert granted == 0 or price.worst_case_micros(prompt_tokens=prompt, output_tokens=granted) <= micros
    assert granted == 5000 or price.worst_case_micros(prompt_tokens=prompt, output_tokens=granted + 1) > micros


def test_a_fraction_of_a_micro_is_rounded_up():
    assert Price.flat(input=150_000, output=0).cost_micros(Usage(input_tokens=7)) == 2
