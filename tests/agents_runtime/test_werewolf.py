"""Werewolf's rules under seeded random play, and the team on scripted replies."""

import random
from collections import Counter

import pytest

from agents_runtime.core.belongings import Belongings
from agents_runtime.memory import local
from agents_runtime.steps.games.turns import Told
from tests.support.games import DEN, WEREWOLF, Table, seat_of, werewolf_reply
from tests.support.teams import schema_of


def table_for(size, seed=0, **more):
    return Table(WEREWOLF, {"size": WEREWOLF.facts["sizes"][size], "wolves": [DEN], "village": []}, seed, **more)


def any_move(asked, chance):
    fields = asked.legal["properties"].items()
    return {
        name: chance.choice(of["enum"]) if "enum" in of else DEN if name == "message" else name for name, of in fields
    }


def living(table):
    return {player: part for player, part in table.state["parts"].items() if player not in table.state["fates"]}


@pytest.mark.parametrize("size", ["smallest", "standard", "large"])
def test_whatever_is_played_the_rules_hold(size):
    deals, winners = set(), set()
    for seed in range(8):
        table, chance = table_for(size, seed), random.Random(seed)
        parts = table.state["parts"]
        assert Counter(parts.values()) == Counter(WEREWOLF.facts["sizes"][size]["parts"])
        while not table.turn.is_over:
            before, asks = living(table), table.turn.asks
            for asked in asks:
                fields = asked.legal["properties"]
                assert asked.player in before or "lesson" in fields
                assert all(set(of.get("enum", ())) <= set(before) for of in fields.values())
                assert (DEN in asked.text) == (parts[asked.player] == "wolf")
                assert all(parts[name] != "wolf" for name in fields.get("victim", {}).get("enum", ()))
                assert asked.player not in fields.get("vote", {}).get("enum", ())
            turn = table.move({each.player: any_move(each, chance) if chance.random() < 0.9 else None for each in asks})
            assert len(set(before) - set(living(table))) <= 1
            for message in turn.messages:
                hearers = {parts[player] for player in parts if message.reaches(player)}
                assert hearers == {"wolf"} or not (DEN in message.text or "I choose" in message.text)
                assert message.to == [message.speaker] or message.text != "reflection"
                assert hearers == {"seer"} or not message.text.endswith(("is a wolf.", "is not a wolf."))
            for count in (each.data for each in turn.milestones if each.name == "vote_counted"):
                tally = Counter(count["votes"].values())
                assert count["out"] is None or tally[count["out"]] == max(tally.values())
                assert set(before) - set(living(table)) == {count["out"]} - {None}
        left = Counter(part == "wolf" for part in living(table).values())
        expected = "village" if not left[True] else "wolves" if left[True] >= left[False] else None
        assert table.turn.result["winner"] == expected
        deals.add(str(parts))
        winners.add(expected)
    assert len(deals) > 1
    assert "wolves" in winners


def until_asked(table, field):
    while field not in table.turn.asks[0].legal["properties"]:
        table.move({each.player: any_move(each, random.Random(0)) for each in table.turn.asks})
    return [each.player for each in table.turn.asks]


def test_a_tie_is_voted_on_again_and_then_settled_by_lot():
    table = table_for("standard")
    a, b, *rest = until_asked(table, "vote")
    tie = {a: {"vote": b}, b: {"vote": a}, **dict.fromkeys(rest)}
    runoff = table.move(tie)
    assert runoff.milestones[0].data["out"] is None
    assert {name for each in runoff.asks for name in each.legal["properties"]["vote"]["enum"]} == {a, b}
    settled = table.move(tie).milestones[0]
    assert (settled.data["out"] in (a, b), "by lot" in settled.text) == (True, True)


def test_the_doctor_saves_the_victim_and_the_seer_is_told_the_truth():
    table = table_for("large")
    seer, doctor = until_asked(table, "inspect")
    victim = table.state["prey"][0]
    table.state["prey"] = [victim]
    wolf = next(player for player, part in living(table).items() if part == "wolf")
    dawn = table.move({seer: {"inspect": wolf}, doctor: {"protect": victim}})
    assert [each.text for each in dawn.messages] == [f"{wolf} is a wolf.", "Day 1 breaks. Nobody died."]


def test_a_game_in_which_nobody_moves_is_drawn_and_counts_no_vote():
    table = table_for("smallest")
    while not table.turn.is_over:
        table.move(dict.fromkeys(table.turn.movers))
    assert (table.turn.result["outcome"], table.turn.result["lessons"]) == ("The game is drawn.", [])
    assert [mark.name for turn in table.turns for mark in turn.milestones] == ["game_over"]


def village_of(parts):
    return WEREWOLF.text.replace("[wolf, villager, villager, villager]", f"[{parts}]")


SIX = village_of("wolf, wolf, seer, villager, villager, villager")  # the fewest that reach a vote with two wolves
ONE_NIGHT = village_of("wolf, wolf, seer, villager")


async def prompts_of_a_game(bench, model, template):
    """Those of the wolves, and those of the village."""
    model.script, bench.belongings = werewolf_reply, Belongings(memory=local.of_team("werewolf"))
    model.requests.clear()
    bench.journal.entries.clear()
    assert (await bench.run(template, inputs={"size": "smallest"})).status == "succeeded"
    texts = [request.text for request in model.requests]
    return [[text for text in texts if (seat_of(text)[1] == "wolf") == is_wolf] for is_wolf in (True, False)]


async def test_a_villagers_prompts_never_hold_the_wolves_messages(bench, model, monkeypatch):
    wolves, village = await prompts_of_a_game(bench, model, SIX)
    assert f"(in private): {DEN} of {seat_of(wolves[0])[0]}" in wolves[1]
    assert ["The game is over" in texts[-1] for texts in (wolves, village)] == [True, True]
    assert not any(DEN in text for text in village)
    assert f"only to {seat_of(wolves[0])[0]}, " in bench.files["game.md"]

    wolves, village = await prompts_of_a_game(bench, model, ONE_NIGHT)
    assert {f"earlier game: Recall the {DEN}." in text for text in wolves} == {True}
    assert {"earlier game: Watch the quiet ones." in text for text in village} == {True}
    assert not any(DEN in text for text in village)

    # The same search finds the leak once either wall is taken down.
    one_topic = ONE_NIGHT.replace("topic: village", "topic: wolves")
    assert any(f"Recall the {DEN}" in text for text in (await prompts_of_a_game(bench, model, one_topic))[1])
    monkeypatch.setattr(Told, "reaches", lambda *_: True)
    assert any(f"{DEN} of" in text for text in (await prompts_of_a_game(bench, model, ONE_NIGHT))[1])


async def test_a_person_plays_a_seat_by_choosing_among_the_legal_moves(bench, model):
    model.script = werewolf_reply
    ada_is_the_wolf = WEREWOLF.text.replace("game.random.shuffle(parts)", "pass")
    ended = await bench.converse(
        ada_is_the_wolf,
        lambda asked: max(asked.options, default="Not me."),
        attended=True,
        inputs={"size": "smallest"},
    )
    assert [(each.kind, sorted(each.options)) for each in bench.events("question.asked")] == [
        ("choose", ["Ben", "Cora", "Dev"]),
        ("answer", []),
        ("choose", ["Ben", "Cora"]),
    ]
    assert ended.outputs["game"]["result"]["counts"] == [
        "Votes on day 1: Ada for Cora, Ben for Ada, Cora for Ada. Ada is out, and was a wolf."
    ]
    assert "Ada" not in {each.role for each in bench.events("call.reserved")}


async def test_a_person_is_not_the_first_nights_victim(bench, model):
    model.script = werewolf_reply
    ada_is_a_villager = WEREWOLF.text.replace("game.random.shuffle(parts)", "parts.reverse()")
    await bench.run(ada_is_a_villager, attended=True, inputs={"size": "smallest"})
    assert sorted(schema_of(model.requests[0])["properties"]["victim"]["enum"]) == ["Ben", "Cora"]
