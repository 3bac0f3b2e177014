"""The two worlds on the real stack. Only the model's replies are scripted."""

import io
import zipfile

from tests.support.games import crafting_reply, werewolf_reply
from tests.support.store import events_until


def played(customer, team):
    """The run's milestones by name, and its files."""
    run_id = customer.launch(team, "A quiet valley", cap_micros=500_000, inputs={"size": "smallest"})
    with customer.watch(run_id) as socket:
        events = events_until(socket, "run.ended")
    assert events[-1]["status"] == "succeeded", events[-1]["detail"]
    milestones = {}
    for event in events:
        if event["type"] == "milestone":
            milestones.setdefault(event["name"], []).append(event["data"])
    archive = zipfile.ZipFile(io.BytesIO(customer.get(f"runs/{run_id}/archive").content))
    return milestones, {name.rpartition("/")[2]: archive.read(name).decode() for name in archive.namelist()}


def test_a_vote_is_counted_and_the_game_is_recorded(customer, model):
    model.script = werewolf_reply
    milestones, files = played(customer, "werewolf")
    (count,) = milestones["vote_counted"]
    assert sorted(count["votes"].values()).count(count["out"]) == 2
    assert f"{count['out']} is out" in files["game.md"]
    assert [each["kind"] for each in milestones["memory_kept"]].count("lesson") == 2


def test_items_are_crafted_by_skills_and_charted_by_round(customer, model):
    model.script = crafting_reply
    milestones, files = played(customer, "crafting-world")
    assert [(each["round"], each["item"]) for each in milestones["item_crafted"]] == [(2, "planks"), (3, "stick")]
    assert "line [1, 2, 3]" in files["progress.md"]
    assert "def get_stick():" in files["skills.md"]
