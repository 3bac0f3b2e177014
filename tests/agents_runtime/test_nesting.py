"""Every kind of step works inside every kind that holds steps, and survives a crash there."""

import json

import pytest

from agents_runtime.core.belongings import Belongings
from agents_runtime.memory import local as local_memory
from agents_runtime.skills import local as local_skills
from agents_runtime.steps.base import _KINDS
from tests.support.hiring import Agency
from tests.support.teams import schema_of
from tests.support.tools import Recording, having, move

ASK = {"role": "ann", "ask": "Speak."}
RULES = """
def start(game):
    game.ask("ann", "Your move?")
    game.then(finish)

def finish(game, moves):
    game.end(moves["ann"])
"""
SKILL = {
    "name": "double",
    "description": "Doubles a number.",
    "parameters": "parameters",
    "code": "def double(n):\n    return 2 * n",
    "tests": "tests",
}


def team(*steps):
    roles = {name: {"instructions": f"You are {name}."} for name in ("ann", "bob", "boss", "owner")}
    facts = {
        "rules": RULES,
        "parameters": [{"name": "n", "type": "integer", "description": "A number."}],
        "tests": [f"assert double({n}) == {2 * n}" for n in (1, 2, 3)],
    }
    head = {"format": 1, "name": "nest", "tools": ["lookup", "skills"], "memory": {}, "roles": roles, "facts": facts}
    return json.dumps({**head, "steps": steps})


def _inner_team(steps):
    return {"team": "{% raw %}" + team(*steps).replace('"memory": {}, ', "") + "{% endraw %}"}


HOLDERS = {
    "steps": lambda steps: {"steps": steps},
    "parallel": lambda steps: {"parallel": steps},
    "for_each": lambda steps: {"for_each": "[1]", "as": "one", "at_once": 2, "steps": steps},
    "repeat": lambda steps: {"repeat": 1, "as": "again", "steps": steps},
    "chat": lambda steps: {"chat": {"topic": "t", "max_turns": 1, "members": [{"name": "crew", "steps": steps}]}},
    "act": lambda steps: {"act": {"role": "boss", "task": "Go.", "to": {"crew": {"does": "All.", "steps": steps}}}},
    "team": _inner_team,
}
SAMPLES = {
    "ask": ASK,
    "text": {"text": "words", "writes": "words.txt"},
    "value": {"value": "goal"},
    "run": {"run": "echo ran"},
    "question": {"role": "ann", "question": "Which?"},
    "use": {"use": "lookup"},
    "act": {"act": {"role": "bob", "task": "Look.", "tools": ["lookup"], "max_steps": 1}},
    "chat": {"chat": {"topic": "t", "members": ["ann", "bob"], "max_turns": 2}},
    "role_play": {"role_play": {"instructor": "ann", "solver": "bob", "task": "t", "max_messages": 2}},
    "play": {"play": {"rules": "rules", "players": ["ann"]}},
    "remember": {"remember": "Tides turn.", "as": "fact"},
    "recall": {"recall": "moons", "only_relevant": True},
    "find_skills": {"find_skills": "halve"},
    "make_skill": {"make_skill": SKILL},
    "hire": {"hire": {"team": "helper", "cap": "0.01"}},
    **{
        kind: HOLDERS[kind]([{"id": f"in_{kind}", **ASK}])
        for kind in ("steps", "parallel", "for_each", "repeat", "team")
    },
}
SAMPLES["for_each"]["as"], SAMPLES["repeat"]["as"] = "item", "turn"


def script(request):
    fields = (schema_of(request) or {}).get("properties", {})
    if "speaker" in fields or "next" in fields:
        return json.dumps({name: field.get("enum", [""])[-1] for name, field in fields.items()})
    if "tool" not in fields:
        said = "Count the tides." if "You are ann" in request.text else "There are two a day."
        return json.dumps({name: False if name == "done" else said for name in fields}) if fields else said
    if "Result of" in request.last:
        return move("finish", answer="Done.")
    return move("crew", task="Do it.") if "crew" in fields["tool"]["enum"] else move("lookup")


@pytest.fixture
def afresh(bench, model, monkeypatch, tmp_path_factory):
    """Gives the next run an empty memory and registry."""

    def reset():
        monkeypatch.setenv("AGENTSTORE_HOME", str(tmp_path_factory.mktemp("home")))
        tools = having(Recording("lookup")).tools
        bench.belongings = Belongings(tools, local_memory.of_team("nest"), local_skills.registry(), Agency())

    model.script = script
    reset()
    return reset


def test_every_kind_has_a_sample():
    assert SAMPLES.keys() == _KINDS.keys()


@pytest.mark.parametrize("holder", HOLDERS)
async def test_every_kind_works_inside(bench, afresh, holder):
    kinds = [kind for kind in SAMPLES if not (holder == "team" and kind in ("remember", "recall", "team", "hire"))]
    inner = [{"id": f"a_{kind}", **SAMPLES[kind]} for kind in kinds]
    ended = await bench.converse(team({"id": "outer", **HOLDERS[holder](inner)}), lambda _: "This.", attended=True)
    assert (ended.status, ended.detail) == ("succeeded", "")
    finished = {each.step.rpartition("/")[2] for each in bench.events("step.finished") if not each.skipped}
    assert {step["id"] for step in inner} <= finished
    assert [each.text for each in bench.events("notice")] == []
    assert "skill_registered" in [each.name for each in bench.events("milestone")]


@pytest.mark.parametrize("kind", [kind for kind in SAMPLES if kind != "make_skill"])  # which test_skills.py kills
async def test_it_is_killed_and_resumed(bench, afresh, kind):
    one = team({"id": "only", **SAMPLES[kind]})
    ended = await bench.survives_every_crash(one, answering=lambda _: "This.", before_each=afresh, attended=True)
    assert (ended.status, ended.outputs["only"] is None) == ("succeeded", False)


async def test_a_delegated_sub_team_holds_a_group_chat_with_a_person_in_it(bench, afresh, model):
    chat = {"topic": "{{ task }}", "members": ["ann", "bob", "owner"], "speaker": {"by": "boss"}, "first": "ann"}
    crew = [
        {"id": "talk", "chat": {**chat, "repeats": False, "max_turns": 3}},
        {"id": "agreed", "role": "ann", "question": "Go ahead?", "kind": "approve", "to": "owner"},
        {"id": "minutes", "text": "{{ talk|pluck('text')|bullets }}\n{{ agreed.approved }}", "writes": "minutes.md"},
    ]
    ended = await bench.survives_every_crash(
        team({"id": "work", **HOLDERS["act"](crew)}),
        answering=lambda asked: "approve" if asked.kind == "approve" else "Mind the moon.",
        before_each=afresh,
        people={"owner": "buyer"},
    )
    assert bench.files == {"minutes.md": "- Count the tides.\n- Mind the moon.\n- There are two a day.\ntrue\n"}
    assert [each.seat for each in bench.events("question.asked")] == ["owner", "owner"]
    assert ended.outputs["work"]["answer"] == "Done."
    assert "Mind the moon." in model.requests[-1].last  # the manager hears it
    assert not any(request.text.strip().startswith("You are owner") for request in model.requests)
