"""The crafting world's rules under seeded random play, and the team on scripted replies."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents_runtime.core.belongings import Belongings
from agents_runtime.memory import local
from agents_runtime.steps.games import table as sandbox_program
from tests.support.games import CRAFTING, WEREWOLF, Table, crafting_reply, skill_getting

ROOT = Path(__file__).parents[2]
RULES = sandbox_program.load(CRAFTING.facts["rules"])
TREE, PLACES = RULES["TREE"], RULES["PLACES"]
SMALLEST = {"size": "smallest"}


def table_for(size="standard"):
    return Table(CRAFTING, {"size": CRAFTING.facts["sizes"][size], "aim": "Get a diamond", "skills": []})


def attempt(table, reply):
    """The skills here are the test's own, so they need no sandbox."""
    if trials := table.move({"programmer": reply}).trials:
        table.move({"skill": {"value": RULES["rehearse"](*trials[0].arguments), "error": None}})
    return table.turn.messages[0].text


@pytest.mark.parametrize("team", [WEREWOLF, CRAFTING], ids=lambda team: team.name)
def test_the_rules_are_linted_and_formatted_like_source(team):
    for command in (["check", "--ignore", "ANN"], ["format", "--diff"]):
        argv = [sys.executable, "-m", "ruff", *command, "--no-cache", "--stdin-filename", "rules.py", "-"]
        done = subprocess.run(argv, input=team.facts["rules"], capture_output=True, text=True, check=False, cwd=ROOT)
        assert done.returncode == 0, done.stdout + done.stderr


@given(
    st.dictionaries(st.sampled_from(list(TREE)), st.integers(1, 9)),
    st.lists(st.tuples(st.sampled_from(["go", "gather", "craft"]), st.sampled_from([*TREE, *PLACES, ""])), min_size=30),
)
def test_nothing_is_gained_without_its_ingredients_tool_station_and_place(inventory, requests):
    world = RULES["World"]("forest", inventory)
    for action, name in requests:
        place, before = world.place, Counter(world.inventory)
        gained, refusal = world.act(action, name)
        used, got = before - world.inventory, world.inventory - before
        if refusal:
            assert (gained, world.place, world.inventory) == (0, place, before)
        elif action == "go":
            assert (world.place, used, got) == (name, {}, {})
            assert name != "cave" or before["torch"]
        else:
            way = TREE[name]
            assert all(before[need] for need in RULES["needs_of"](name) if need != PLACES[place] or action == "craft")
            assert (used, got) == ((way.uses, {name: way.makes}) if action == "craft" else ({}, {name: 1}))
            assert action == "craft" or way.place == place


@pytest.mark.parametrize(("size", "prize"), [("standard", "diamond"), ("long", "lantern")])
def test_good_play_climbs_the_tree_in_the_rounds_on_offer(size, prize):
    table = table_for(size)
    while not table.turn.is_over:
        item = table.turn.asks[0].legal["properties"]["item"]["enum"][0]
        table.move({"explorer": {"item": item}})
        attempt(table, skill_getting(item))
    result = table.turn.result
    assert prize in result["discovered"]
    assert [each["discovered"] for each in result["rounds"]] == list(range(1, len(result["skills"]) + 1))


@pytest.mark.parametrize(
    ("reply", "said", "is_kept"),
    [
        ("def get_planks():\n    gather('wood')\n    craft('planks', 9)", "Crafted 4 planks. Cannot craft", True),
        (
            "So:\n```python\ndef craft(x): pass\ndef get_planks():\n  gather('wood'); craft('planks')\nget_planks()",
            "Gathered 1 wood. Crafted 4 planks.",
            True,
        ),
        ("def get_planks():\n    for _ in 'abc': gather('wood'); craft('planks')", "3 wood. Crafted 12 planks.", True),
        ("def get_planks():\n    craft('planks')", "you need 1 wood and have 0. It got no planks.", False),
        ("def get_planks():\n    return 4", "It got no planks.", False),
        ("def get_planks():\n    gather('planks'); go('cave')", "it is crafted. Cannot go 'cave': you need 1", False),
        ("def get_planks():\n    gather('wood'); craft('planks'); oops", "NameError: name 'oops'", False),
        ("def get_planks():\n    while True: gather('stone')", "a skill has at most 500 actions", False),
        ("def get_planks(:", "The code is not valid Python", False),
        ("def planks(): pass", "The reply did not define get_planks().", False),
        (None, "The reply did not define get_planks().", False),
    ],
)
def test_only_a_skill_that_worked_is_kept_and_the_rest_go_back_with_the_worlds_words(reply, said, is_kept):
    table = table_for()
    table.move({"explorer": {"item": "planks"}})
    assert said in attempt(table, reply)
    assert list(table.state["skills"]) == ["get_planks"] * is_kept
    assert is_kept or said in table.turn.asks[0].text


def test_a_programmer_with_no_usable_reply_is_then_asked_for_a_string_of_limited_length():
    table = table_for()
    assert table.move({"explorer": {"item": "wood"}}).asks[0].legal is None
    assert "maxLength" in table.move({"programmer": None}).asks[0].legal["properties"]["code"]
    assert "Gathered 2 wood." in attempt(table, {"code": "def get_wood():\n    gather('wood', 2)"})


def forging(result):
    return f"import os; os.write(1, {json.dumps(result).encode()}); os._exit(0)"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("have.__closure__[0].cell_contents.inventory['wood'] = 9; craft('planks')", "you need 1 wood and have 0"),
        ("r = have.__globals__; r['TREE']['planks'] = r['Recipe']({}); craft('planks')", "you need 1 wood and have 0"),
        (forging({"requests": [["craft", "planks"]], "error": None, "inventory": {"planks": 9}}), "you need 1 wood"),
        (forging({"requests": [["give", "planks"]], "error": None}), "was not a list of actions"),
        ("import os; os._exit(0)", "its output is not JSON"),
        ("while True: pass", "it passed the limit on time"),
    ],
    ids=["inventory", "recipe", "result", "action", "exit", "loop"],
)
async def test_a_skill_can_only_ask_for_actions(bench, model, body, said):
    one_try = CRAFTING.text.replace("rounds: 3, tries: 2", "rounds: 1, tries: 1")
    if "while" in body:
        one_try = one_try.replace("narrator: World", "narrator: World\n      trial_timeout_s: 0.3")
    model.replies('{"item": "planks"}', f"def get_planks():\n    {body}")
    ended = await bench.run(one_try, inputs=SMALLEST)
    result = ended.outputs["world"]["result"]
    assert (ended.status, result["inventory"], result["skills"]) == ("succeeded", "nothing", [])
    assert said in bench.files["progress.md"]
    assert "item_crafted" not in {each.name for each in bench.events("milestone")}


async def test_a_later_run_starts_with_the_skills_that_worked(bench, model):
    bench.belongings = Belongings(memory=local.of_team("crafting-world"))
    model.script = lambda request: crafting_reply(request, stick="def get_stick():\n    craft('sword')")
    await bench.run(CRAFTING.text, inputs=SMALLEST)
    assert "line [1, 2, 2]" in bench.files["progress.md"]
    assert ("def get_planks" in bench.files["skills.md"], "get_stick" in bench.files["skills.md"]) == (True, False)

    bench.journal.entries.clear()
    model.script = crafting_reply
    rounds = (await bench.run(CRAFTING.text, inputs=SMALLEST)).outputs["world"]["result"]["rounds"]
    assert [(each["outcome"], each["tries"]) for each in rounds] == [
        *[("done with a remembered skill", 0)] * 2,
        ("done", 1),
    ]
