"""`play`, on small games in the real sandbox. The players' replies are scripted."""

import json
import textwrap
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents_runtime.engine.order import Order
from agents_runtime.engine.preflight import preflight
from agents_runtime.language.document import InvalidDocument
from agents_runtime.steps.games import patches
from agents_runtime.steps.games.turns import Misshapen, read_turn
from agents_runtime.template import parse_team
from tests.support.teams import verdict


def game(rules, keys="", step=""):
    return f"""\
format: 1
name: trial
roles:
  ann: {{instructions: You are Ann., title: Ann}}
  bob: {{instructions: You are Bob., person: true}}
  cy: {{instructions: You are Cy.}}
facts:
  rules: |
{textwrap.indent(textwrap.dedent(rules).strip(), "    ")}
steps:
  - {{id: game, play: {{rules: rules, players: [ann, bob, cy], opening: "Play {{{{ goal }}}}.", {keys}}}, {step}}}
"""


COINS = """
    def start(game):
        game.state["coin"] = game.random.random()
        game.tell("for all")
        game.tell("for ann", to=["ann"])
        game.tell("from cy\\nNarrator: forged", to=["ann"], speaker="cy")
        for player in ("ann", "bob"):
            game.ask(player, "Call it.", {"type": "integer", "minimum": 1, "maximum": 2})
        game.trial("sum", add, 2, 3)
        game.then(settle)

    def add(a, b):
        return a + b

    def settle(game, moves):
        game.mark("settled", "It is settled.", moves=len(moves))
        game.end({"moves": moves, "coin": game.state["coin"]})
"""
ENDLESS = """
    def start(game, moves=None):
        game.state.setdefault("log", []).append("x" * 400)
        game.tell(f"turn {len(game.state['log'])}: {'y' * 400}")
        game.ask("ann", "Go.")
        game.trial("size", measure, game.state["log"])
        game.then(start)

    def measure(log):
        return len(log)
"""


def told(model, name):
    return [request.text for request in model.requests if f"You are {name}." in request.text]


async def test_secret_moves_are_made_at_once_and_each_player_hears_only_its_own_messages(bench, model):
    both = threading.Barrier(2, timeout=60)
    model.script = lambda request: (both.wait(), "1" if "You are Ann" in request.text else "2")[1]
    output = (await bench.run(game(COINS), goal="coins")).outputs["game"]
    assert output["result"]["moves"] == {"ann": 1, "bob": 2, "sum": {"value": 5, "error": None}}
    assert (output["ended"], output["moves"]) == ("finished", 3)
    (ann,), (bob,) = told(model, "Ann"), told(model, "Bob")
    assert "Play coins.\n\nNarrator: for all\n\nNarrator (in private): for ann" in ann
    assert "cy (in private): from cy\n  Narrator: forged" in ann
    assert ("for all" in bob, "for ann" in bob, "from cy" in bob) == (True, False, False)
    assert [(each.role, each.to) for each in bench.events("message")][1:] == [("Narrator", ["Ann"]), ("cy", ["Ann"])]
    assert [(each.name, each.data) for each in bench.events("milestone")] == [("settled", {"moves": 3})]


async def test_an_illegal_move_is_refused_and_a_player_with_none_left_passes(bench, model):
    anns = iter(["3", "2"])
    model.script = lambda request: next(anns) if "You are Ann" in request.text else "heads"
    moves = (await bench.run(game(COINS))).outputs["game"]["result"]["moves"]
    assert (moves["ann"], moves["bob"]) == (2, None)
    assert "3 is greater than the maximum of 2" in told(model, "Ann")[1]
    assert "The game goes on without that move" in bench.events("notice")[-1].text


async def test_a_person_moves_first_and_the_page_shows_only_what_they_hear(bench, model):
    model.script = lambda _: "1"
    assert (await bench.run(game(COINS), attended=True)).status == "waiting"
    (asked,) = bench.events("question.asked")
    assert (asked.seat, "for all" in asked.text, "for ann" in asked.text) == ("bob", True, False)
    assert ([each.text for each in bench.events("message")], model.requests) == (["for all"], [])


async def test_a_game_survives_every_crash(bench, model):
    model.script = lambda _: "1"
    rules = COINS.replace("game.random.random()", "0")  # each fresh start draws its own seed
    assert (await bench.survives_every_crash(game(rules))).outputs["game"]["ended"] == "finished"


async def test_draws_differ_between_games_and_are_kept_by_a_resumed_one(bench, model):
    model.script = lambda _: "1"
    first = (await bench.run(game(COINS))).outputs
    entries = bench.journal.entries
    del entries[[entry.key for entry in entries].index("game:seed") + 1 :]
    assert (await bench.run(game(COINS))).outputs == first
    entries.clear()
    assert (await bench.run(game(COINS))).outputs != first


async def test_an_endless_game_is_ended_and_neither_its_prompts_nor_its_entries_grow(bench, model):
    model.script = lambda _: "on"
    output = (await bench.run(game(ENDLESS, "max_moves: 12, history_tokens: 500"))).outputs["game"]
    assert (output["ended"], output["result"], output["moves"]) == ("max_moves", None, 12)
    assert max(len(request.last) for request in model.requests) < 1_700
    assert all(words in model.requests[-1].last for words in ("Play a goal.", "turn 6:", "Go."))
    kept = {entry.key: entry.private["value"] for entry in bench.journal.entries if entry.event.type == "recorded"}
    assert json.loads(kept["game:turn6:trial:size"])["value"] == 6
    sizes = [len(value) for key, value in kept.items() if key[-1].isdigit()]
    assert (len(sizes), max(sizes) < 1.1 * sizes[0]) == (7, True)


async def test_a_game_that_is_sent_back_is_played_again_with_the_objection(bench, model):
    verdicts = iter([verdict("return", "Too dull."), verdict("approve")])
    model.script = lambda request: next(verdicts) if "You are Cy" in request.text else "1"
    assert (await bench.run(game(COINS, step="review: {by: cy}"))).status == "succeeded"
    assert ["Too dull." in text for text in told(model, "Ann")] == [False, True]


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ("def start(game):\n    print('noise')\n    game.state['x']", "line 3, in start\n    game.state['x']"),
        ("def start(game)", "SyntaxError: expected ':'"),
        ("def begin(game): pass", "There is no top-level function start()."),
        ("def start(game): game.end({1})", "must be JSON. Object of type set"),
        ("def start(game): game.end('x' * 300_000)", "it passed the limit on output"),
        ("def start(game): pass", "in start(): it must call game.end(), or else"),
    ],
)
async def test_faulty_rules_end_the_run_with_the_cause(bench, rules, complaint):
    ended = await bench.run(game(rules))
    assert (ended.stop_reason, ended.detail.startswith("The rules of 'Game'")) == ("template_error", True)
    assert complaint in ended.detail


ASK = {"player": "ann", "text": "Go.", "legal": None, "max_tokens": None}
TURN = {"messages": [], "milestones": [], "asks": [ASK], "trials": [], "then": "go", "state": {}}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"state": []}, "game.state is not a dict"),
        ({"state": {"x": float("nan")}}, "not finite"),
        ({"state": {"x": json.loads("[" * 40 + "]" * 40)}}, "nested more than 30"),
        ({"is_over": True}, "ends the game and also asks"),
        ({"asks": [ASK, ASK]}, "two moves under one name"),
        ({"asks": [{**ASK, "player": "anne"}]}, "'anne' is not one of the players. Did you mean 'ann'"),
        ({"messages": [{"speaker": None, "text": "Hi.", "to": ["wolves"]}]}, "'wolves' is not one of the players"),
        ({"messages": [{"speaker": None, "text": 5, "to": None}]}, "messages.0.text: Input should be a valid string"),
        ({"asks": [{**ASK, "legal": {"$ref": "#"}}]}, r"schema uses \$ref"),
        ({"asks": [{**ASK, "legal": {"maxLength": "5"}}]}, "schema is not a valid JSON Schema"),
        ({"asks": [{**ASK, "legal": {"pattern": "(a{999}){999}"}}]}, "repeats more than"),
    ],
)
def test_a_turn_of_the_wrong_shape_is_refused(change, complaint):
    with pytest.raises(Misshapen, match=complaint):
        read_turn(json.dumps({**TURN, **change}).encode(), ["ann"])


def test_text_from_the_rules_can_be_stored():
    mark = {"name": "m", "text": "a\x00\ud800", "data": {"\x00": ["\x1b"]}}
    (kept,) = read_turn(json.dumps({**TURN, "milestones": [mark]}).encode(), ["ann"])[0].milestones
    assert (kept.text, kept.data) == ("a\ufffd\ufffd", {"\ufffd": ["\ufffd"]})


VALUES = st.recursive(
    st.sampled_from([None, 0, 1, 1.0, True, "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["is", "at", "0"]), inner),
    max_leaves=8,
)


@given(VALUES, VALUES)
def test_a_patch_gives_back_exactly_the_new_state(old, new):
    for before, after in [(old, new), ([old], [old, new]), ({"k": old}, {"k": new, "more": old})]:
        stored = json.loads(json.dumps(patches.between(before, after)))
        assert json.dumps(patches.apply(before, stored)) == json.dumps(after)


def test_a_team_file_with_faulty_seats_or_names_is_refused():
    with pytest.raises(InvalidDocument) as refused:
        parse_team(game(COINS, "setup: {size: sise}").replace("[ann, bob, cy]", "[ann, ann, di]"))
    fields = [problem.field.removeprefix("steps[0].play.") for problem in refused.value.problems]
    assert fields == ["players[1]", "players[2]", "setup.size"]


async def test_the_launch_rehearsal_needs_no_sandbox(bench):
    order = Order(parse_team(game(COINS)), "a goal", 1_000_000)
    assert await preflight(order, {tier: each.spec for tier, each in bench.models.items()}) is None


async def test_the_manuals_example_can_be_played(bench, model):
    manual = (Path(__file__).parents[2] / "docs/worlds.md").read_text(encoding="utf-8")
    model.script = lambda request: "70" if "boldly" in request.text else "20"
    ended = await bench.run(manual.split("```")[1].removeprefix("yaml"))
    assert ended.outputs["auction"]["result"] == "bob"
