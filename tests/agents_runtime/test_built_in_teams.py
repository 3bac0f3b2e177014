"""The built-in teams' processes, on scripted replies. How well a real model does is in docs/measurements.md."""

import pytest

from agents_runtime import teams
from tests.support.teams import GOAL, TIP_PROGRAM, company_reply, verdict

COMPANY = teams.built_in("software-company").text
ACCEPT = "python main.py --bill 200 | grep -q 30.00"


def writing(*programs):
    """The scripted company, whose engineer gives these in turn and then the last for ever."""
    left = list(programs)

    def script(request):
        is_code = "response_format" not in request.body
        return company_reply(request, (left.pop(0) if len(left) > 1 else left[0]) if is_code else None)

    return script


async def test_solo_makes_one_call(bench, model):
    model.script = company_reply
    ended = await bench.run(teams.built_in("solo").text, goal=GOAL, accept=ACCEPT)
    assert (ended.verdict, len(model.requests)) == ("verified", 1)


async def test_the_company_takes_a_request_through_every_role(bench, model):
    model.script = company_reply
    ended = await bench.run(COMPANY, goal=GOAL, accept=f"{ACCEPT} && python -m pytest -q")
    assert ended.verdict == "verified"
    assert list(dict.fromkeys(call.role for call in bench.events("call.reserved"))) == [
        *("Product manager", "Architect", "Project manager", "Engineer", "Code reviewer", "QA engineer")
    ]
    assert "Tip: 15.00" in model.requests[-1].last  # QA judges what the program really printed
    assert "python main.py --bill 100" in bench.files["examples.json"]


@pytest.mark.parametrize(
    ("faulty", "told"),
    [
        (TIP_PROGRAM.replace("import argparse", ""), "undefined name 'argparse'"),
        (TIP_PROGRAM.replace("type=float, ", ""), "TypeError"),
        (TIP_PROGRAM.replace("print(", "str("), "printed nothing"),
        (TIP_PROGRAM.replace(", required=True", ""), "NoneType"),
        ("input('Bill: ')\n", "keyboard input"),
    ],
)
async def test_a_faulty_program_goes_back_to_the_engineer_with_the_evidence(bench, model, faulty, told):
    model.script = writing(faulty, TIP_PROGRAM)
    ended = await bench.run(COMPANY, goal=GOAL, accept=ACCEPT)
    assert ended.verdict == "verified"
    assert told in [request for request in model.requests if "response_format" not in request.body][1].last


async def test_a_program_that_never_passes_its_tests_is_not_a_success(bench, model):
    model.script = writing(TIP_PROGRAM.replace("type=float, ", ""))
    ended = await bench.run(COMPANY, goal=GOAL)
    assert (ended.status, ended.stop_reason, "main.py" in ended.files) == ("failed", "check_failed", True)


async def test_a_large_design_is_split_into_modules_that_the_engineer_then_sees(bench, model):
    engineer = writing("RATE = 0.15\n", "from rates import RATE\n" + TIP_PROGRAM.replace("0.15", "RATE"))
    model.script = lambda request: engineer(request).replace('"lines": 10', '"lines": 900')
    ended = await bench.run(COMPANY, goal=GOAL, accept=ACCEPT)
    assert ended.verdict == "verified"
    assert any("RATE = 0.15" in request.last and "all of main.py" in request.last for request in model.requests)


async def test_qa_returns_a_wrong_result(bench, model):
    engineer = writing(TIP_PROGRAM.replace("0.15", "15"), TIP_PROGRAM)
    model.script = lambda request: verdict("return", "Too large.") if "Tip: 1500" in request.last else engineer(request)
    assert (await bench.run(COMPANY, goal=GOAL, accept=ACCEPT)).verdict == "verified"
