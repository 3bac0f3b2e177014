"""Scripted players for the built-in games, and a table that plays their rules with no sandbox."""

import json
import re

from agents_runtime import teams
from agents_runtime.steps.games import table
from agents_runtime.steps.games.turns import read_turn
from tests.support.teams import schema_of

WEREWOLF, CRAFTING = teams.built_in("werewolf"), teams.built_in("crafting-world")
DEN = "den-secret"


class Table:
    """For the project's own rules only. Trials are the test's to hold."""

    def __init__(self, team, setup, seed=0, people=()):
        self.rules = table.load(team.facts["rules"])
        self.players, self.state, self.turns = list(team.roles), {}, []
        self._fixed = {"setup": setup, "players": self.players, "people": list(people)}
        self._seed = seed
        self._take("start")

    def move(self, moves):
        return self._take(self.turn.then, moves)

    def _take(self, function, *arguments):
        request = {"function": function, "arguments": arguments, "state": self.state, **self._fixed}
        request["seed"] = f"{self._seed}:{len(self.turns)}"
        printed = json.dumps(table.respond(self.rules, json.loads(json.dumps(request))))
        self.turn, self.state = read_turn(printed.encode(), self.players)
        self.turns.append(self.turn)
        return self.turn


def seat_of(text):
    """The player and part that a werewolf prompt is for."""
    return re.search(r"You are (\w+), a (\w+)\.", text).groups()


def werewolf_reply(request):
    """Takes the first name in the alphabet. A wolf tells the den a secret, and puts it in its lesson too."""
    player, part = seat_of(request.last)
    said = {"message": f"{DEN} of {player}", "say": f"{player} suspects everyone."}
    said["reflection"] = f"{player} is unsure."
    said["lesson"] = f"Recall the {DEN}." if part == "wolf" else "Watch the quiet ones."
    fields = schema_of(request)["properties"]
    return json.dumps({name: min(field["enum"]) if "enum" in field else said[name] for name, field in fields.items()})


def skill_getting(item):
    """What a careful programmer would write, from the skills for what the item needs."""
    rules = table.load(CRAFTING.facts["rules"])
    way = rules["TREE"][item]
    needs = {need: getattr(way, "uses", {}).get(need, 1) for need in rules["needs_of"](item)}
    lines = [f"def get_{item}():"]
    if needs:
        lines.append(f"    while lacking := [item for item, number in {needs}.items() if have(item) < number]:")
        lines.append("        globals()['get_' + lacking[0]]()")
    lines += [f"    go({way.place!r})", f"    gather({item!r})"] if hasattr(way, "place") else [f"    craft({item!r})"]
    return "```python\n" + "\n".join(lines) + "\n```"


def crafting_reply(request, **skills):
    """Takes the first task on offer."""
    if schema := schema_of(request):
        return json.dumps({"item": schema["properties"]["item"]["enum"][0]})
    item = re.findall(r"`def get_(\w+)\(\):`", request.last)[-1]
    return skills.get(item) or skill_getting(item)
