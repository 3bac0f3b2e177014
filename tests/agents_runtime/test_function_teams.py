"""`solo`, `retry` and `function-smith`, on scripted replies."""

import pytest

from agents_runtime import teams

GOAL = "Write a function that doubles a number.\n\n```python\nassert double(2) == 4\n```"
ACCEPT = "python -c 'from main import double; assert double(5) == 10'"


def drafting(*results):
    left = [f"```python\ndef double(n):\n    return {result}\n```" for result in results]
    return lambda request: left.pop(0) if left[1:] else left[0]


async def run(bench, team, goal=GOAL):
    return await bench.run(teams.built_in(team).text, goal=goal, accept=ACCEPT)


@pytest.mark.parametrize("goal", [GOAL, "Double it: `python main.py --n 2` prints `4`.", "Build me a doubler"])
def test_retry_asks_exactly_what_solo_asks(goal):
    [solo], [retry] = (teams.built_in(name).steps for name in ("solo", "retry"))
    assert solo.ask.render({"goal": goal, "files": {}}) == retry.ask.render({"goal": goal, "files": {}})
    assert teams.built_in("solo").roles == teams.built_in("retry").roles


async def test_retry_starts_again_until_the_example_passes(bench, model):
    model.script = drafting("n", "n + 1", "n * 2")
    assert (await run(bench, "retry")).verdict == "verified"
    assert [request.last for request in model.requests] == [model.requests[0].last] * 3


async def test_the_smith_stops_once_two_drafts_agree(bench, model):
    model.script = drafting("n ** 2", "n", "n * 2", "n + n")
    assert (await run(bench, "function-smith")).verdict == "verified"
    assert len({request.last for request in model.requests}) == len(model.requests) == 4


async def test_the_smith_repairs_a_near_miss_after_its_last_draft(bench, model):
    model.script = drafting("n * 3")
    assert (await run(bench, "function-smith")).verdict == "verified"
    assert len(model.requests) == 8


async def test_with_no_example_the_smith_asks_for_inputs(bench, model):
    drafts = drafting("n", "n * 2", "n + n")
    model.script = lambda request: "double(3)" if "three calls" in request.last else drafts(request)
    assert (await run(bench, "function-smith", "Complete it.\n```python\ndef double(n):\n```")).verdict == "verified"
    assert len(model.requests) == 4


async def test_every_other_draft_of_an_outline_is_asked_for_in_words(bench, model):
    model.script = drafting("n", "n * 2", "n + n")
    goal = 'Complete it.\n```python\ndef double(n):\n    """Doubles.\n    >>> double(2)\n    4\n    """\n```'
    assert (await run(bench, "function-smith", goal)).verdict == "verified"
    assert ['"""' in request.last for request in model.requests] == [True, False, True]
    assert "starts with `def double(n):`\n\nDoubles.\n>>> double(2)\n4" in model.requests[1].last
