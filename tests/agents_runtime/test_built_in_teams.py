"""The built-in teams' processes, on scripted replies. How well a real model does is in docs/measurements.md."""

import json
import re

import pytest

from agents_runtime import teams
from agents_runtime.engine import questions
from agents_runtime.workspace.files import reference
from tests.support.deliveries import delivery
from tests.support.teams import GOAL, TIP_PROGRAM, company_delivering, company_reply, schema_of, verdict

COMPANY = teams.built_in("software-company").text
ACCEPT = "python main.py --bill 200 | grep -q 30.00"
WITH_EXAMPLE = f"{GOAL}. `python main.py --bill 100` prints `Tip: 15.00`."
WATERFALL, SCRUM = {"depth": "waterfall"}, {"depth": "scrum"}

RATES = "def tip(bill):\n    return bill * 0.15\n\n\ndef share(total, people):\n    return total / people\n"
TIP_FILES = {
    "rates.py": RATES,
    "main.py": "from rates import tip\n"
    + TIP_PROGRAM.replace("parser.parse_args().bill * 0.15", "tip(parser.parse_args().bill)"),
    "test_tip.py": "from rates import tip\n\n\ndef test_tip():\n    assert tip(200) == 30\n",
}
NEEDS = {"main.py": ["rates.py"]}


def writing(*programs):
    """The scripted company, whose engineer gives these in turn and then the last for ever."""
    left = list(programs)
    return lambda request: company_reply(request, None if schema_of(request) else left.pop(0) if left[1:] else left[0])


def but(script, **replies):
    """The script, except that a prompt with one of these words gets the next of its replies, while they last."""
    left = {word.replace("_", " "): list(each) for word, each in replies.items()}
    return lambda request: (
        next((each.pop(0) for word, each in left.items() if each and word in request.last), None) or script(request)
    )


def prompts(model, words):
    return [request.last for request in model.requests if words in request.last]


def roles(bench):
    return list(dict.fromkeys(call.role for call in bench.events("call.reserved")))


async def test_solo_makes_one_call(bench, model):
    model.script = company_reply
    ended = await bench.run(teams.built_in("solo").text, goal=GOAL, accept=ACCEPT)
    assert (ended.verdict, len(model.requests)) == ("verified", 1)


async def test_a_quick_script_takes_four_roles_and_its_reviewer_sees_it_run(bench, model):
    model.script = company_reply
    assert (await bench.run(COMPANY, goal=GOAL)).verdict == "self_tested"
    assert roles(bench) == ["Product manager", "Engineer", "QA engineer", "Reviewer"]
    assert "Tip: 15.00" in model.requests[-1].last
    assert json.loads(bench.files["examples.json"]) == {"examples": [{"command": "python main.py --bill 100"}]}


@pytest.mark.parametrize(
    ("goal", "faulty", "told"),
    [
        (GOAL, TIP_PROGRAM.replace("import argparse", ""), "argparse"),
        (GOAL, TIP_PROGRAM.replace("type=float, ", ""), "TypeError"),
        (GOAL, TIP_PROGRAM + "def f():\n    int('x')\ndef g():\n    f()\ng()\n", "invalid literal"),
        (GOAL, "input('Bill: ')\n", "EOFError"),
        (WITH_EXAMPLE, TIP_PROGRAM.replace("0.15", "15"), "must print only 'Tip: 15.00'"),
    ],
    ids=range(5),
)
async def test_a_faulty_script_goes_back_to_the_engineer_with_the_evidence(bench, model, goal, faulty, told):
    model.script = writing(faulty, TIP_PROGRAM)
    assert (await bench.run(COMPANY, goal=goal, accept=ACCEPT)).verdict == "verified"
    assert told in prompts(model, "Running it failed")[0].partition("Running it failed")[2]


async def test_a_result_that_qa_made_up_is_not_held_against_the_program(bench, model):
    model.script = lambda request: company_reply(
        request, examples=[{"command": "python main.py --bill 100", "prints": "9"}]
    )
    assert (await bench.run(COMPANY, goal=WITH_EXAMPLE)).verdict == "self_tested"


async def test_a_script_that_never_passes_its_tests_is_not_a_success(bench, model):
    model.script = writing(TIP_PROGRAM.replace("0.15", "15"))
    ended = await bench.run(COMPANY, goal=WITH_EXAMPLE)
    assert (ended.status, ended.verdict, "main.py" in ended.files) == ("failed", "failed", True)


async def test_a_change_to_a_script_keeps_its_old_examples(bench, model):
    model.script = company_reply
    await bench.run(COMPANY, goal=WITH_EXAMPLE)
    example = {"command": "python main.py --bill 0", "prints": "No tip"}
    changed = TIP_PROGRAM.replace("print(", 'print("No tip" if not parser.parse_args().bill else ')
    model.script = lambda request: company_reply(request, changed, examples=[example])
    ended = await bench.run(COMPANY, goal="`python main.py --bill 0` prints `No tip`", **bench.follow_up(WITH_EXAMPLE))
    assert (ended.verdict, len(json.loads(bench.files["examples.json"])["examples"])) == ("self_tested", 2)


async def test_the_product_manager_asks_when_the_buyer_allows_it(bench, model):
    model.script = lambda request: company_reply(request, clear=False, question="Which rate?")
    assert (await bench.run(COMPANY, goal=GOAL, attended=True)).status == "waiting"
    await bench.journal.append(questions.answer(questions.open_question(bench.journal.entries), "Fifteen per cent"))
    assert (await bench.run(COMPANY, goal=GOAL, attended=True)).status == "succeeded"
    assert "Fifteen per cent" in prompts(model, "all of main.py")[0]


async def test_a_waterfall_takes_a_page_through_every_role(bench, model):
    model.script = company_delivering(delivery("2048"), kind="web page", needs={"ui.js": ["game.js", "index.html"]})
    ended = await bench.run(COMPANY, goal="Build me 2048", inputs=WATERFALL)
    assert (ended.verdict, ended.detail) == ("self_tested", "")
    assert roles(bench) == [
        "Product manager",
        "Reviewer",
        "Architect",
        "Project manager",
        "Engineer",
        "QA engineer",
        "User",
    ]
    assert "the model's opinion" in bench.files["docs/requirements.md"]
    for page, diagram in (("requirements", "quadrantChart"), ("design", "sequenceDiagram"), ("tasks", "flowchart")):
        assert f"```mermaid\n{diagram}" in bench.files[f"docs/{page}.md"]
    assert "function slide(" in prompts(model, "all of ui.js")[0]
    assert "function slide(" not in prompts(model, "all of index.html")[0]
    assert "It is pretty" not in prompts(model, "all of game.js")[0]
    assert "New game" in prompts(model, "how it went")[0]


async def test_a_web_app_with_a_database_is_started_and_tested(bench, model):
    model.script = company_delivering(
        delivery("crm"), kind="web app with a database", needs={"server.py": ["store.py"]}
    )
    assert (await bench.run(COMPANY, goal="Build me a CRM")).verdict == "self_tested"


async def test_a_node_program(bench, model):
    files = {
        "main.js": "const twice = (n) => 2 * n;\nif (require.main === module) console.log(twice(+process.argv[2]));\n"
        "module.exports = { twice };\n",
        "a.test.js": 'const assert = require("node:assert");\n'
        'require("node:test")("twice", () => assert.equal(require("./main.js").twice(4), 8));\n',
    }
    model.script = company_delivering(files, kind="Node program")
    assert (await bench.run(COMPANY, goal="Double it", accept="node main.js 21 | grep -x 42")).verdict == "verified"


async def test_wrong_code_is_repaired_one_function_at_a_time(bench, model):
    script = company_delivering(
        TIP_FILES | {"rates.py": RATES.replace("0.15", "15")},
        needs=NEEDS,
        cause="Too much.",
        fault="code",
        file="rates.py",
        function="tip",
    )
    model.script = but(script, function_tip=["def tip(bill):\n    return bill * 0.15\n"])
    assert (await bench.run(COMPANY, goal=GOAL, inputs=WATERFALL)).verdict == "self_tested"
    assert bench.files["rates.py"] == RATES
    assert "Tip: 15.00" in prompts(model, "how it went")[0]


async def test_a_wrong_test_is_corrected_and_the_code_is_left_alone(bench, model):
    wrong = TIP_FILES | {"test_tip.py": TIP_FILES["test_tip.py"].replace("30", "31")}
    script = company_delivering(wrong, needs=NEEDS, cause="15% of 200 is 30.", fault="test", file="rates.py")
    model.script = but(script, Put_that_right_in_test=["def test_tip():\n    assert tip(200) == 30\n"])
    assert (await bench.run(COMPANY, goal=GOAL, inputs=WATERFALL)).verdict == "self_tested"
    assert (bench.files["rates.py"], bench.files["test_acceptance.py"]) == (RATES, TIP_FILES["test_tip.py"])


async def test_a_long_file_is_written_one_function_at_a_time(bench, model):
    names = ["tip", *(f"times_{number}" for number in range(8))]
    listed = json.dumps({"functions": [{"name": name, "job": "Multiplies."} for name in names]})
    model.script = but(
        company_delivering(TIP_FILES, needs=NEEDS),
        **{
            "functions_that_rates.py": [listed],
            "empty_body": ["".join(f"def {name}(x):\n    pass\n" for name in names)],
        },
        all_of_the_function=[f"def {name}(x):\n    return x * 0.15\n" for name in names],
    )
    assert (await bench.run(COMPANY, goal=GOAL, inputs=WATERFALL)).verdict == "self_tested"
    assert bench.files["rates.py"] == "".join(f"def {name}(x):\n    return x * 0.15\n" for name in names)


async def test_a_document_goes_back_with_its_reviewers_reasons(bench, model):
    model.script = but(
        company_delivering(TIP_FILES, needs=NEEDS), Could_this_design=[verdict("return", "No rounding.")]
    )
    await bench.run(COMPANY, goal=GOAL, inputs=WATERFALL)
    assert any("No rounding." in request.last and "architect" in request.text for request in model.requests)


async def test_what_the_user_finds_starts_another_sprint_that_edits_the_files(bench, model):
    task = json.dumps({"tasks": [{"file": "rates.py", "job": "Round the share.", "needs": []}]})
    rounded = "def share(total, people):\n    return round(total / people, 2)\n"
    model.script = but(
        company_delivering(TIP_FILES, needs=NEEDS),
        how_it_went=[json.dumps({"summary": "Nearly.", "problems": ["Shares are not rounded."]})],
        change_or_add=[task],
        keep_what_works=[rounded],
    )
    ended = await bench.run(COMPANY, goal=GOAL, inputs=SCRUM)
    assert (ended.verdict, ended.outputs["sprints"]) == ("self_tested", [["Shares are not rounded."], []])
    assert "Shares are not rounded." in prompts(model, "change or add")[0]
    assert bench.files["rates.py"] == RATES.replace("total / people", "round(total / people, 2)")


async def test_a_project_that_was_brought_in_is_edited_and_keeps_its_tests(bench, model):
    files = {"rates.py": RATES, "test_acceptance.py": TIP_FILES["test_tip.py"], "README.md": "Mine."}
    given = {path: reference(text.encode()) for path, text in files.items()}
    bench.journal.blobs = {given[path].digest: text.encode() for path, text in files.items()}
    tax = "def tax(bill):\n    return bill / 5\n"
    tests = "from rates import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n"
    model.script = company_delivering({"rates.py": tax, "notes.db": "", "test_tax.py": tests})
    assert (await bench.run(COMPANY, goal="Add tax", files=given)).verdict == "self_tested"
    assert bench.files == {**files, "rates.py": f"{RATES}\n\n{tax}", "test_acceptance_2.py": tests}


@pytest.mark.parametrize("name", teams.names())
def test_a_built_in_team_is_described_and_names_only_files_that_it_has(name):
    team = teams.built_in(name)
    assert (team.category != "other", bool(team.tags), team.licence) == (True, True, None)
    assert re.findall("## (.*)", team.readme) == ["What you get", "What it needs", "Limits"]
    steps = team.text.partition("\nsteps:")[2]
    assert [path for path in re.findall(r"`([\w-]+\.\w+)`", team.readme) if path not in steps] == []
