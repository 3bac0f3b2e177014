format: 1
name: crafting-world
title: Crafting world
summary: An agent starts empty-handed in a small text world and works its way from wood towards diamond. Each round it sets itself a task, writes a skill in Python and runs it. Skills that work are kept for later rounds and later runs.
category: games
tags: [simulation, crafting, skill learning, python]

readme: |
  ## What you get

  `progress.md`, with a chart of discoveries by round, and `skills.md`, with the code of each skill that worked. A
  later run starts with those skills.

  ## What it needs

  Only a goal, such as an item to aim for.

  ## Limits

  - The world is fixed: four places and 19 items.
  - It is a simulation to watch. Its skills work nowhere else.
  - A run may end before it reaches a diamond.

example:
  goal: Get a diamond
  inputs: {size: standard}
  happens:
    - Each round the explorer picks something within reach that it does not have yet.
    - The programmer writes a skill for it, which may call earlier skills.
    - The skill runs in a sandbox of its own and can only ask for actions. The world allows or refuses each one.
    - A skill that fails goes back with what the world said. One that works is kept, and a later run starts with it.
    - You get progress.md, with a chart of discoveries by round, and skills.md.

inputs:
  size:
    title: Length
    default: standard
    choices:
      smallest: Three rounds, with two tries in each.
      standard: Up to 16 rounds, with three tries in each. That is enough to reach a diamond.
      long: Up to 40 rounds, with four tries in each. That is enough for the whole tree.

memory: {}

roles:
  explorer:
    title: Explorer
    instructions: You choose what to get next in a crafting game.
  programmer:
    title: Programmer
    instructions: You write short Python functions that play a crafting game. You reply with only the code.

steps:
  - {id: known, title: Recall earlier skills, recall: "{{ goal }}", topic: skills, kinds: [skill], limit: 50}

  - id: world
    title: Explore the world
    play:
      rules: rules
      players: [explorer, programmer]
      narrator: World
      opening: In this game you gather materials and craft things from them.
      setup: {size: "sizes[size]", aim: goal | clip(600), skills: known}
      max_moves: 500
      history_tokens: sizes[size].history_tokens

  - id: keep
    title: Keep the new skills
    for_each: world.result.skills | where("is_new", true)
    as: skill
    steps:
      - {id: kept, title: "Keep {{ skill.name }}", remember: "{{ skill.code }}", as: skill, topic: skills, name: "{{ skill.name }}"}

  - id: progress
    title: Chart the progress
    writes: progress.md
    text: |
      # Crafting world: {{ goal | clip(200) | cell }}

      Discovered {{ world.result.discovered | length }} of {{ world.result.items }} items: {{ world.result.discovered | join(", ") or "none" }}.

      {{ world.result.rounds | line_chart("round", "discovered", "Items discovered, by round") }}

      | Round | Task | Outcome | Tries | Items discovered |
      |---|---|---|---|---|
      {% for each in world.result.rounds %}
      | {{ each.round }} | {{ each.task }} | {{ each.outcome }} | {{ each.tries }} | {{ each.discovered }} |
      {% endfor %}

      At the end the agent held: {{ world.result.inventory }}.

      ## What the world said

      {% for message in world.messages %}
      - {{ message.text | cell }}
      {% endfor %}

  # Skills run only inside the world, so they are delivered as a document and not as a program.
  - id: library
    title: List the skills
    writes: skills.md
    text: |
      # Skills

      {% for skill in world.result.skills %}
      ## {{ skill.name }}

      {{ "Written in this run." if skill.is_new else "Remembered from an earlier run." }}

      ~~~~~~python
      {{ skill.code }}
      ~~~~~~

      {% else %}
      No skill worked.
      {% endfor %}

facts:
  sizes:
    smallest: {rounds: 3, tries: 2, reply_tokens: 160, history_tokens: 150}
    standard: {rounds: 16, tries: 3, reply_tokens: 1000, history_tokens: 1000}
    long: {rounds: 40, tries: 4, reply_tokens: 1000, history_tokens: 1000}

  rules: |
    import ast
    import re
    import textwrap
    from collections import Counter, namedtuple

    MAX_ACTIONS = 500
    MAX_SKILL_CHARS = 3000

    Source = namedtuple("Source", "place tool", defaults=[None])
    Recipe = namedtuple("Recipe", "uses station makes", defaults=[None, 1])

    PLACES = {"forest": None, "hills": None, "shore": None, "cave": "torch"}  # and what it takes to go there
    TREE = {
        "wood": Source("forest"),
        "planks": Recipe({"wood": 1}, makes=4),
        "stick": Recipe({"planks": 2}, makes=4),
        "table": Recipe({"planks": 4}),
        "wooden_pickaxe": Recipe({"planks": 3, "stick": 2}, "table"),
        "stone": Source("hills", "wooden_pickaxe"),
        "coal": Source("hills", "wooden_pickaxe"),
        "stone_pickaxe": Recipe({"stone": 3, "stick": 2}, "table"),
        "furnace": Recipe({"stone": 8}, "table"),
        "torch": Recipe({"coal": 1, "stick": 1}, makes=4),
        "iron_ore": Source("cave", "stone_pickaxe"),
        "iron": Recipe({"iron_ore": 1, "coal": 1}, "furnace"),
        "iron_pickaxe": Recipe({"iron": 3, "stick": 2}, "table"),
        "diamond": Source("cave", "iron_pickaxe"),
        "diamond_pickaxe": Recipe({"diamond": 3, "stick": 2}, "table"),
        "shovel": Recipe({"stone": 1, "stick": 2}, "table"),
        "sand": Source("shore", "shovel"),
        "glass": Recipe({"sand": 1, "coal": 1}, "furnace"),
        "lantern": Recipe({"iron": 2, "glass": 4, "torch": 1}, "table"),
    }


    # The world


    class World:
        def __init__(self, place, inventory):
            self.place, self.inventory = place, Counter(inventory)

        def refusal(self, action, name):
            if action == "go":
                if name not in PLACES:
                    return f"the places are {', '.join(PLACES)}"
                return self.lack({PLACES[name]: 1})
            if (way := TREE.get(name)) is None:
                return "there is no such item"
            if isinstance(way, Recipe):
                return self.lack({way.station: 1, **way.uses}) if action == "craft" else "it is crafted"
            if action != "gather":
                return "it is gathered"
            return self.lack({way.tool: 1}) if way.place == self.place else f"it is in the {way.place}"

        def lack(self, needs):
            short = [(item, number) for item, number in needs.items() if item and self.inventory[item] < number]
            return "; ".join(f"you need {number} {item} and have {self.inventory[item]}" for item, number in short)

        def act(self, action, name):
            """Returns how many were gained, and why not if it was refused. Nothing else changes the world."""
            if refusal := self.refusal(action, name):
                return 0, refusal
            if action == "go":
                self.place = name
                return 0, ""
            uses, gained = (TREE[name].uses, TREE[name].makes) if action == "craft" else ({}, 1)
            self.inventory = self.inventory - Counter(uses) + Counter({name: gained})
            return gained, ""


    def needs_of(item):
        way = TREE[item]
        needs = [way.tool, PLACES[way.place]] if isinstance(way, Source) else [*way.uses, way.station]
        return [need for need in needs if need]


    def how_to_get(item):
        way = TREE[item]
        if isinstance(way, Source):
            tools = " and ".join(f'"{need}"' for need in needs_of(item))
            return f'"{item}" is gathered in the "{way.place}"' + (f", holding {tools}." if tools else ".")
        uses = " and ".join(f'{number} "{name}"' for name, number in way.uses.items())
        station = f', holding "{way.station}"' if way.station else ""
        return f'"{item}" is crafted from {uses}{station}. That makes {way.makes}.'


    # Running a skill


    def rehearse(skills, name, place, inventory):
        """Runs as a trial, on a copy of the world. Whatever a skill does there, only a list of requests comes back."""
        world, requests = World(place, inventory), []

        def request(action, target, times):
            total = 0
            for _ in range(times):
                if len(requests) == MAX_ACTIONS:
                    raise SystemExit(f"a skill has at most {MAX_ACTIONS} actions")
                requests.append([action, str(target)[:40]])
                gained, refusal = world.act(*requests[-1])
                total += gained
                if refusal:
                    break
            return total

        names = {
            "go": lambda place: request("go", place, 1),
            "gather": lambda item, times=1: request("gather", item, times),
            "craft": lambda item, times=1: request("craft", item, times),
            "have": lambda item: world.inventory[item],
        }
        try:
            for code in skills.values():
                exec(code, names)
            names[name]()
        except BaseException as error:
            return {"requests": requests, "error": f"{type(error).__name__}: {error}"}
        return {"requests": requests, "error": None}


    def read_rehearsal(trial):
        """The skill could have written any of this itself."""
        match trial["value"]:
            case {"requests": list(requests), "error": error} if len(requests) <= MAX_ACTIONS:
                if all(map(is_request, requests)):
                    return requests, error and str(error)
        return [], trial["error"] or "what it gave back was not a list of actions"


    def is_request(request):
        match request:
            case ["go" | "gather" | "craft", str(name)]:
                return len(name) <= 40
        return False


    def carry_out(game, requests):
        """Puts the requests to the real world. Returns what they gained, and what the world said."""
        world, totals = World(game.state["place"], game.state["inventory"]), Counter()
        for action, name in requests:
            gained, refusal = world.act(action, name)
            totals[action, name, refusal] += gained
        gains, said = Counter(), []
        for (action, name, refusal), total in totals.items():
            gains += Counter({name: total})
            if refusal:
                said.append(f"Cannot {action} {name!r}: {refusal}.")
            else:
                said.append(f"Went to the {name}." if action == "go" else f"{action.capitalize()}ed {total} {name}.")
        game.state.update(place=world.place, inventory=dict(world.inventory))
        for item, number in gains.items():
            if item not in game.state["discovered"]:
                game.state["discovered"].append(item)
            if isinstance(TREE[item], Recipe):
                game.mark("item_crafted", f"Crafted {number} {item}.", item=item, count=number, round=round_number(game))
        return gains, said if len(said) <= 12 else [*said[:6], "[…]", *said[-6:]]


    def read_skill(reply, name):
        """The one function, without whatever a model put around it, such as its own `gather`. Raises ValueError."""
        fault = f"The reply did not define {name}()."
        for block in re.findall(r"```\w*\n(.*?)(?:```|\Z)", reply, re.DOTALL) or [reply]:
            source = textwrap.dedent(block)
            try:
                tree = ast.parse(source)
                for node in tree.body:
                    if isinstance(node, ast.FunctionDef) and node.name == name:
                        code = ast.get_source_segment(source, node)
                        compile(code, name, "exec")
                        if len(code) <= MAX_SKILL_CHARS:
                            return code
                        fault = f"A skill has at most {MAX_SKILL_CHARS} characters."
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                fault = f"The code is not valid Python: {error}."
        raise ValueError(fault)


    # A round


    def start(game):
        skills = {each["name"]: each["text"] for each in game.setup["skills"] if each["name"] in map(skill_for, TREE)}
        game.state.update(place="forest", inventory={}, discovered=[], skills=skills, written=[], rounds=[])
        begin_round(game)


    def begin_round(game):
        choices = within_reach(game)
        if not choices or round_number(game) > int(game.setup["size"]["rounds"]):
            return finish(game)
        game.state.update(task=None, tries=0, code=None)
        opens = [f"{item} (for {', '.join(leads_to(item)) or 'its own sake'})" for item in choices]
        request = f"Your aim: {game.setup['aim']}\n{situation(game)}\nChoose the next thing to get: {'; '.join(opens)}."
        game.ask("explorer", request, object_with(item={"type": "string", "enum": choices}), max_tokens=100)
        return game.then(take_task)


    def take_task(game, moves):
        if moves["explorer"] is None:
            return end_round(game, "no task was set")
        item = game.state["task"] = moves["explorer"]["item"]
        game.mark("task_set", f"Round {round_number(game)}: get {item}.", item=item, round=round_number(game))
        if code := game.state["skills"].get(skill_for(item)):
            return try_skill(game, code)
        return ask_for_skill(game, "")


    def ask_for_skill(game, setback):
        item, skills = game.state["task"], game.state["skills"]
        if game.state["tries"] == int(game.setup["size"]["tries"]):
            return end_round(game, "failed")
        game.state["tries"] += 1
        earlier = ", ".join(f"{name}()" for name in skills if name != skill_for(item))
        request = [
            "These functions exist already: gather(item, times), craft(item, times), go(place), have(item) -> count.",
            "Items and places are strings, in quotes.",
            f"So do your earlier skills, which each get some of their item: {earlier}." if earlier else "",
            *map(how_to_get, ingredients_first(item)),
            situation(game),
            setback,
            f"Write the Python function `def {skill_for(item)}():`, which {method_for(item)}.",
        ]
        tokens, schema = int(game.setup["size"]["reply_tokens"]), None
        if game.state.get("runs_on"):  # a string of limited length stops a model that will not stop by itself
            schema, tokens = object_with(code={"type": "string", "maxLength": 2 * tokens}), 2 * tokens
        game.ask("programmer", "\n".join(filter(None, request)), schema, tokens)
        return game.then(take_skill)


    def take_skill(game, moves):
        if (reply := moves["programmer"]) is None:
            game.state["runs_on"], reply = True, ""
        try:
            code = read_skill(reply if isinstance(reply, str) else reply["code"], skill_for(game.state["task"]))
        except ValueError as fault:
            game.tell(f"Round {round_number(game)}: {fault}", to=["explorer"])
            return ask_for_skill(game, f"Your last try failed. {fault}")
        return try_skill(game, code)


    def try_skill(game, code):
        state, name = game.state, skill_for(game.state["task"])
        state["code"] = code
        game.trial("skill", rehearse, {**state["skills"], name: code}, name, state["place"], state["inventory"])
        game.then(judge_skill)


    def judge_skill(game, moves):
        """A skill has worked if it ran to its end and the real world gave it the item."""
        item, code, name = game.state["task"], game.state["code"], skill_for(game.state["task"])
        requests, error = read_rehearsal(moves["skill"])
        gains, said = carry_out(game, requests)
        if error:
            said.append(f"It stopped: {' '.join(error.split())[-200:]}")
        elif not gains[item]:
            said.append(f"It got no {item}.")
        game.tell(f"Round {round_number(game)}, {name}(): {' '.join(said)}", to=["explorer"])
        if error or not gains[item]:
            return ask_for_skill(game, f"Your last try failed. {' '.join(said)}")  # shown its code, a model copies it
        if not game.state["tries"]:
            game.mark("skill_reused", f"{name}(), from an earlier run, worked again.", skill=name)
            return end_round(game, "done with a remembered skill")
        game.state["skills"][name] = code
        game.state["written"].append(name)
        game.mark("skill_kept", f"{name}() worked, and is kept.", skill=name)
        return end_round(game, "done")


    def end_round(game, outcome):
        state = game.state
        done = {"task": state["task"], "outcome": outcome, "tries": state["tries"]}
        state["rounds"].append({"round": round_number(game), **done, "discovered": len(state["discovered"])})
        begin_round(game)


    def finish(game):
        state, written = game.state, game.state["written"]
        skills = [{"name": name, "code": code, "is_new": name in written} for name, code in state["skills"].items()]
        found = {"discovered": state["discovered"], "items": len(TREE), "inventory": holdings(game)}
        game.end({**found, "rounds": state["rounds"], "skills": skills})


    # What the agent is shown


    def within_reach(game):
        """Tasks not done in this run, which need only what it has had, has a skill for or can pick up."""
        state = game.state
        known = {*state["discovered"], *(item for item in TREE if skill_for(item) in state["skills"] or not needs_of(item))}
        done = {each["task"] for each in state["rounds"] if each["outcome"].startswith("done")}
        return [item for item in TREE if item not in done and known.issuperset(needs_of(item))]


    def ingredients_first(item):
        needed = {item}
        for each in reversed(TREE):
            needed.update(needs_of(each) if each in needed else ())
        return [each for each in TREE if each in needed]


    def method_for(item):
        if isinstance(TREE[item], Source):
            return f'{"gets what it lacks, goes there and " if needs_of(item) else ""}calls gather for "{item}"'
        return f'gets the {" and ".join(needs_of(item))} that it lacks and then calls craft for "{item}"'


    def leads_to(item):
        return [other for other in TREE if item in needs_of(other)]


    def situation(game):
        return f"You are in the {game.state['place']}, and have {holdings(game)}."


    def holdings(game):
        return ", ".join(f"{number} {item}" for item, number in game.state["inventory"].items()) or "nothing"


    def object_with(**fields):
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


    def skill_for(item):
        return f"get_{item}"


    def round_number(game):
        return len(game.state["rounds"]) + 1
