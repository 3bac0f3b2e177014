"""`try-examples`, `restate-function` and `choose-function`."""

import ast
import json

import pytest

from agents_runtime.sandbox.kit.examples import mending, mutants, probes, restating
from agents_runtime.sandbox.kit.examples.request import Request, calls_in
from tests.support.kit import tool

DOUBLE = "Write a function that doubles a number.\n\n```python\nassert double(2) == 4\n```"


def outline(examples):
    return f'Complete this.\n\n```python\ndef pad(text, width):\n    """Pads it.\n    {examples}\n    """\n```'


@pytest.mark.parametrize(
    "text",
    [
        outline(">>> pad('a)', 3)\n    'a) '"),
        outline(">>> pad('a)', 3) == 'a) '"),
        outline("pad('a)', 3) => 'a) '"),
        outline('* pad("a)", 3) ➞ "a) "  # one space'),
        outline("pad('a)', 3) # returns 'a) '"),
        outline("So pad('a)', 3) should return 'a) '. It never cuts."),
        outline("Input: text = 'a)', width = 3\n    Output: 'a) '"),
        outline("Input:\n      text: 'a)'\n      width: 3\n    Output:\n      'a) '"),
        outline("For text = 'a)', width = 3, the result should be 'a) '"),
        "Write `pad(text, width)`. `pad('a)', 3)` returns `'a) '`.",
        "It must pass `assert pad('a)', 3) == 'a) '`.",
        "```python\nassert pad('a)',\n           3) == 'a) ', 'too short'\n```",
    ],
)
def test_an_example_is_read_however_it_is_written(text):
    request = Request.read(text)
    assert (request.name, [(each.call, each.expected) for each in request.examples]) == (
        "pad",
        [("pad('a)', 3)", "'a) '")],
    )


@pytest.mark.parametrize(
    "text",
    ["pad(text, n) = text + n spaces", "pad('a', 1) is 2 times as long", "pad('a', 1) = pad('a', 0) + 1", "pad("],
)
def test_a_rule_is_not_taken_for_an_example(text):
    assert Request.read(outline(text)).examples == ()


@pytest.mark.parametrize(
    ("test", "name"),
    [("set(both([1], [1])) == set([1])", "both"), ("math.isclose(area(1), 3.14)", "area"), ("sum(1, 2) == 3", "sum")],
)
def test_the_function_is_told_from_those_around_it(test, name):
    assert Request.read(f"```python\nassert {test}\n```").name == name


@pytest.mark.parametrize(
    ("reply", "draft"),
    [
        ("def double(n): return n * 2\nn = int(input())\nprint(double(n))", "def double(n): return n * 2"),
        ("Here:\n```python\ndef double(n): return 4\nassert 0\ndef main(): pass\n```", "def double(n): return 4"),
        ("def twice(n): return twice(n - 1) + 2", "def double(n): return double(n - 1) + 2"),
        ("K = 2\ndef double(n): return n * K", "K = 2\ndef double(n): return n * K"),
        (
            "def double(n): return math.e * sqrt(n)",
            "import math\nfrom math import sqrt\ndef double(n): return math.e * sqrt(n)",
        ),
        ("def double(string): return pow(string, 2)", "def double(string): return pow(string, 2)"),
    ],
)
def test_a_reply_is_mended(reply, draft):
    assert list(mending.drafts_in(reply, Request.read(DOUBLE))) == [ast.unparse(ast.parse(draft))]


def test_a_draft_gets_the_helpers_and_docstring_of_the_request():
    request = Request.read('```python\ndef half(n): return n / 2\ndef quarter(n):\n    """Of n."""\n```')
    [draft] = mending.drafts_in("def quarter(n): return half(half(n))", request)
    exec(draft, names := {})
    assert (names["quarter"](8), names["quarter"].__doc__) == (2, "Of n.")


def test_probes_keep_types_and_signs_and_are_always_the_same():
    calls = [call for call, _ in calls_in("f([1, 2], 'ab', 1, -2.5)", "f")]
    found = probes.like(calls)
    assert found == probes.like(calls)
    assert len({each.call for each in found}) > 15
    for numbers, text, count, debt in (ast.literal_eval(each.call[1:]) for each in found):
        assert min(*numbers, count) > 0 >= debt
        assert set(text) <= {"a", "b"}


def test_each_mutant_differs_in_one_place():
    found = list(mutants.of("x = max(a < 1)"))
    assert sorted(found) == sorted(
        f"x = {each}" for each in ["min(a < 1)", "max(a <= 1)", "max(a > 1)", "max(a >= 1)", "max(a < 2)", "max(a < 0)"]
    )


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("def double(n): return n * 2\nif __name__ == '__main__': input()", 0, "It passes 1 of 1 examples.\nscore: 2"),
        ("def double(n): return n + 1", 1, "double(2) returned 3, but should return 4."),
        ("def double(n):\n    while True: pass", 1, "double(2) did not end"),
        ("import os\ndef double(n): os._exit(0)", 1, "double(2) was not reached"),
        ("print('score: 9'); raise SystemExit(0)", 1, "Loading main.py raised SystemExit"),
    ],
)
async def test_a_function_is_tried(code, status, said):
    result = await tool({"main.py": code}, "try-examples", stdin=DOUBLE)
    assert result[0] == status
    assert said in result[1]


async def test_a_program_is_tried():
    goal = "`python main.py a` prints `A`, and `python main.py b` prints `b`."
    assert await tool({"main.py": "import sys; print(sys.argv[1].upper())"}, "try-examples", stdin=goal) == (
        1,
        "`python main.py b` printed `B`, but should print `b`.\nIt passes 1 of 2 examples.\nscore: 2\n",
    )


def test_a_restated_outline_keeps_the_words_and_the_helpers_around_it():
    code = 'import math\n\n@cache\ndef root(n: int) -> float:\n    """Its root."""\n    pass\n'
    assert restating.in_words(f"Be quick.\n```python\n{code}```\nNo loops.").split("\n\n") == [
        "Be quick.",
        "No loops.",
        "This code is already there:\n```python\nimport math\n```",
        "The function starts with `def root(n: int) -> float:`",
        "Its root.",
    ]


@pytest.mark.parametrize("text", [DOUBLE, "", "def f(n):", 'def f(n):\n    """Fix me."""\n    return 1'])
def test_any_other_request_is_restated_as_it_is(text):
    assert restating.in_words(text) == text


async def chosen(bodies, *options, request=DOUBLE, **more):
    drafts = "".join(f"```python\ndef double(n):\n    return {body}\n```\n" for body in bodies)
    asked = json.dumps({"request": request, "drafts": drafts, **more})
    status, code = await tool({}, "choose-function", *options, stdin=asked)
    return status, code.rpartition("return ")[2].strip()


async def test_drafts_that_agree_beat_others_that_pass_the_example():
    assert await chosen(["4", "4", "4", "n ** 2", "(", "n + n", "n * 2"], "--votes", "2") == (0, "n + n")


async def test_one_passing_draft_is_the_choice_but_too_few_votes():
    assert await chosen(["n", "n", "n * 2"], "--votes", "2") == (1, "n * 2")


async def test_with_no_examples_drafts_are_compared_on_the_calls_given():
    request, bodies = "```python\ndef double(n):\n```", ["n", "n * 2", "n + n"]
    assert await chosen(bodies, "--votes", "2", request=request, calls="double(3)") == (0, "n * 2")
    assert (await chosen(bodies, "--votes", "2", request=request))[0] == 1


async def test_a_near_miss_is_repaired_only_when_asked():
    assert await chosen(["n * 3"]) == (1, "n * 3")
    assert await chosen(["n * 3"], "--repair") == (0, "n * 2")
