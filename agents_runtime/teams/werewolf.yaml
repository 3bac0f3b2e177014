format: 1
name: werewolf
title: Werewolf
summary: A village with wolves hidden in it. The wolves plot at night, everyone talks and votes by day, and a program keeps the rules and the secrets. Each side carries its lessons into the next game. Take a seat, or watch.
category: games
tags: [social deduction, party game, simulation]

readme: |
  ## What you get

  `game.md`, with the parts, the votes and everything that was said. Each side keeps a lesson for your next game.

  ## What it needs

  A setting for the village. Let the team ask you questions if you want to play.

  ## Limits

  - The run's page shows every model's reply, the wolves' too. For a fair game, read only your own questions.

example:
  goal: A fishing village cut off by a winter storm
  inputs: {size: standard}
  happens:
    - Parts are dealt at random, and each player is told only their own. Wolves also learn who the other wolves are.
    - At night the wolves confer in private and choose a victim, and the seer learns whether one player is a wolf.
    - By day each player speaks, reflects in private and votes. The rules count the votes and settle a tie.
    - If you let the team ask you questions, you play Ada.
    - One player from each side draws a lesson, which only that side hears in later games.
    - You get game.md, with the parts, the votes and everything that was said.

inputs:
  size:
    title: Village
    default: standard
    choices:
      smallest: Four players, one of them a wolf. One night and one day, in few words.
      standard: Seven players, with two wolves and a seer.
      large: Ten players, with three wolves, a seer and a doctor. Everyone speaks twice a day.

memory: {}

# Every seat has the same instructions, and a name that says nothing of its part.
roles:
  Ada:
    instructions: &player You are a player in a game of Werewolf. Play to win for your side, and keep it short.
    person: true
  Ben: {instructions: *player}
  Cora: {instructions: *player}
  Dev: {instructions: *player}
  Elsa: {instructions: *player}
  Finn: {instructions: *player}
  Gita: {instructions: *player}
  Hugo: {instructions: *player}
  Iris: {instructions: *player}
  Jon: {instructions: *player}

steps:
  - {id: wolves_know, title: Recall what the wolves have learnt, recall: How to win as a wolf, topic: wolves, kinds: [lesson], limit: "sizes[size].lessons"}
  - {id: village_knows, title: Recall what the village has learnt, recall: How to find the wolves, topic: village, kinds: [lesson], limit: "sizes[size].lessons"}

  - id: game
    title: Play the game
    play:
      rules: rules
      players: [Ada, Ben, Cora, Dev, Elsa, Finn, Gita, Hugo, Iris, Jon]
      narrator: Moderator
      opening: |
        The setting: {{ goal | clip(600) }}
        Each night the wolves kill a player. Each day all vote one player out. The village wins when no wolf is left, and the wolves win when they are half of the players.
      setup:
        size: sizes[size]
        wolves: wolves_know | pluck("text")
        village: village_knows | pluck("text")
      max_moves: 500
      history_tokens: sizes[size].history_tokens

  - id: lessons
    title: Keep each side's lesson
    for_each: game.result.lessons
    as: lesson
    steps:
      - {id: kept, title: Keep a lesson, remember: "{{ lesson.text }}", as: lesson, topic: "{{ lesson.side }}"}

  - id: record
    title: Write the record
    writes: game.md
    text: |
      # Werewolf: {{ goal | clip(200) | cell }}

      **{{ game.result.outcome }}**

      | Player | Part | Fate |
      |---|---|---|
      {% for each in game.result.players %}
      | {{ each.name }} | {{ each.part }} | {{ each.fate }} |
      {% endfor %}

      ## Votes

      {% for count in game.result.counts %}
      - {{ count }}
      {% endfor %}

      ## Lessons

      {% for lesson in game.result.lessons %}
      - **For the {{ lesson.side }}, from {{ lesson.by }}:** {{ lesson.text }}
      {% else %}
      No player drew one.
      {% endfor %}

      ## Everything that was said

      {% for message in game.messages %}
      {% if message.to is none %}
      **{{ message.role }}:** {{ message.text }}
      {% else %}
      > **{{ message.role }}**, only to {{ message.to | join(", ") }}: {{ message.text }}
      {% endif %}

      {% endfor %}

facts:
  sizes:
    smallest:
      parts: [wolf, villager, villager, villager]
      speeches: 1
      reflects: no
      characters: 140
      lessons: 1
      history_tokens: 800
    standard:
      parts: [wolf, wolf, seer, villager, villager, villager, villager]
      speeches: 1
      reflects: yes
      characters: 400
      lessons: 3
      history_tokens: 3000
    large:
      parts: [wolf, wolf, wolf, seer, doctor, villager, villager, villager, villager, villager]
      speeches: 2
      reflects: yes
      characters: 400
      lessons: 5
      history_tokens: 6000

  rules: |
    from collections import Counter


    def start(game):
        parts = list(game.setup["size"]["parts"])
        game.random.shuffle(parts)
        game.state.update(parts=dict(zip(game.players, parts, strict=False)), fates={}, seen={}, counts=[], day=0)
        cast = ", ".join(f"{part}: {number}" for part, number in sorted(Counter(parts).items()))
        game.tell(f"The players are {', '.join(living(game))} ({cast}).")
        begin_night(game)


    # The night


    def begin_night(game):
        game.state["day"] += 1
        game.state.update(waiting=living(game, "wolf"), prey=[])
        game.tell(f"Night {game.state['day']} falls.")
        ask_next_wolf(game)


    def ask_next_wolf(game):
        wolf, pack = game.state["waiting"].pop(0), living(game, "wolf")
        fields = {"message": words(game)} if len(pack) > 1 else {}
        request = "Tell the other wolves your plan, and choose" if fields else "Choose"
        prey = [player for player in living(game) if player not in pack]
        if game.state["day"] == 1:  # a person who takes a seat gets to play at least one day
            prey = [player for player in prey if player not in game.people] or prey
        ask(game, wolf, f"{request} tonight's victim.", **fields, victim=one_of(game, prey))
        game.then(hear_wolf)


    def hear_wolf(game, moves):
        for wolf, move in made(moves):
            game.state["prey"].append(move["victim"])
            plan = one_line(f"{move.get('message', '')} I choose {move['victim']}.")
            game.tell(plan, to=living(game, "wolf"), speaker=wolf)
        if game.state["waiting"]:
            return ask_next_wolf(game)
        for seer in living(game, "seer"):
            ask(game, seer, "Choose a player. You will learn if they are a wolf.", inspect=one_of(game, others(game, seer)))
        for doctor in living(game, "doctor"):
            ask(game, doctor, "Choose a player to keep safe tonight.", protect=one_of(game, living(game)))
        return game.then(dawn) if living(game, "seer", "doctor") else dawn(game, {})


    def dawn(game, moves):
        for seer, move in made(moves):
            if target := move.get("inspect"):
                game.state["seen"][target] = "a wolf" if game.state["parts"][target] == "wolf" else "not a wolf"
                game.tell(f"{target} is {game.state['seen'][target]}.", to=[seer])
        named = most_named(game.state["prey"])
        victim = game.random.choice(named) if named else None
        if victim is None or any(move.get("protect") == victim for _, move in made(moves)):
            game.tell(f"Day {game.state['day']} breaks. Nobody died.")
        else:
            game.state["fates"][victim] = f"killed on night {game.state['day']}"
            game.tell(f"Day {game.state['day']} breaks. The wolves killed {victim}.")
        if winner(game):
            return finish(game)
        order = game.random.sample(living(game), len(living(game)))
        game.state["waiting"] = order * int(game.setup["size"]["speeches"])
        return ask_next_speaker(game)


    # The day


    def ask_next_speaker(game):
        ask(game, game.state["waiting"].pop(0), "Tell everyone whom you suspect, and why.", say=words(game))
        game.then(hear_speaker)


    def hear_speaker(game, moves):
        for player, move in made(moves):
            game.tell(one_line(move["say"]) or "…", speaker=player)
        if game.state["waiting"]:
            ask_next_speaker(game)
        else:
            call_vote(game, living(game), is_runoff=False)


    def call_vote(game, candidates, *, is_runoff):
        game.state["is_runoff"] = is_runoff
        for voter in living(game):
            choices = [player for player in candidates if player != voter]
            if game.setup["size"]["reflects"] == "yes" and voter not in game.people:
                request = "Reflect in private on what you have heard. Then vote one player out."
                ask(game, voter, request, reflection=words(game), vote=one_of(game, choices))
            else:
                ask(game, voter, "Vote one player out.", vote=one_of(game, choices))
        game.then(count_votes)


    def count_votes(game, moves):
        """A tie is voted on again, once, and then settled by lot."""
        for voter, move in made(moves):
            if reflection := one_line(move.get("reflection", "")):
                game.tell(reflection, to=[voter], speaker=voter)
        votes = {voter: move["vote"] for voter, move in made(moves)}
        leaders = most_named(votes.values())
        needs_runoff = len(leaders) > 1 and not game.state["is_runoff"]
        out = game.random.choice(leaders) if leaders and not needs_runoff else None
        if needs_runoff:
            outcome = f"{' and '.join(leaders)} are tied, so all vote again."
        elif out:
            game.state["fates"][out] = f"voted out on day {game.state['day']}"
            outcome = f"{out} is out{', by lot' * (len(leaders) > 1)}, and was a {game.state['parts'][out]}."
        else:
            outcome = "Nobody is out."
        ballots = ", ".join(f"{voter} for {choice}" for voter, choice in votes.items()) or "none"
        count = f"Votes on day {game.state['day']}: {ballots}. {outcome}"
        game.state["counts"].append(count)
        game.tell(count)
        if votes:
            summary = ", ".join(f"{player} {number}" for player, number in Counter(votes.values()).most_common())
            game.mark("vote_counted", f"Counted {summary}. {outcome}", day=game.state["day"], votes=votes, out=out)
        if needs_runoff:
            call_vote(game, leaders, is_runoff=True)
        elif winner(game) or game.state["day"] == len(game.state["parts"]):
            finish(game)
        else:
            begin_night(game)


    # The end


    def finish(game):
        """On each side, the model that lasted longest heard the most, so it draws the lesson."""
        parts = ", ".join(f"{player}: {part}" for player, part in game.state["parts"].items())
        game.tell(f"{outcome_of(game)} {parts}.")
        game.mark("game_over", outcome_of(game), winner=winner(game))
        models = [player for player in [*game.state["fates"], *living(game)] if player not in game.people]
        if not models:
            return close(game, {})
        for player in {side_of(game, player): player for player in models}.values():
            ask(game, player, "The game is over. What should your side do next time? Name no player.", lesson=words(game))
        return game.then(close)


    def close(game, moves):
        parts, fates = game.state["parts"], game.state["fates"]
        players = [{"name": name, "part": part, "fate": fates.get(name, "survived")} for name, part in parts.items()]
        lessons = [{"side": side_of(game, by), "by": by, "text": one_line(move["lesson"])} for by, move in made(moves)]
        summary = {"winner": winner(game), "outcome": outcome_of(game), "counts": game.state["counts"]}
        game.end({**summary, "players": players, "lessons": [each for each in lessons if each["text"]]})


    def winner(game):
        wolves = len(living(game, "wolf"))
        return "village" if not wolves else "wolves" if 2 * wolves >= len(living(game)) else None


    def outcome_of(game):
        return {"village": "The village wins.", "wolves": "The wolves win.", None: "The game is drawn."}[winner(game)]


    # Asking


    def ask(game, player, request, **fields):
        """What a player knows in secret comes with every request, so a long game cannot push it out of the prompt."""
        part = game.state["parts"][player]
        known = [f"You are {player}, a {part}."]
        if part == "wolf":
            pack = [other for other in living(game, "wolf") if other != player]
            known.append(f"Your fellow wolves: {', '.join(pack) or 'none'}. By day, pass for a villager.")
        if part == "seer":
            known += [f"You saw that {target} is {seen}." for target, seen in game.state["seen"].items()]
        known += [f"Your side learnt in an earlier game: {lesson}" for lesson in game.setup[side_of(game, player)]]
        schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        game.ask(player, "\n".join([*known, request]), schema, max_tokens=100 + int(game.setup["size"]["characters"]))


    def words(game):
        most = int(game.setup["size"]["characters"])
        return {"type": "string", "maxLength": most, "description": f"at most {most // 10} words"}


    def one_of(game, players):
        """Shuffled, because a model that is unsure takes the first."""
        return {"type": "string", "enum": game.random.sample(players, len(players))}


    def made(moves):
        return [(player, move) for player, move in moves.items() if move is not None]


    def one_line(text):
        return " ".join(text.split())


    def most_named(names):
        tally = Counter(names)
        return sorted(name for name in tally if tally[name] == max(tally.values()))


    def living(game, *parts):
        dealt, fates = game.state["parts"], game.state["fates"]
        return [player for player, part in dealt.items() if player not in fates and (not parts or part in parts)]


    def others(game, player):
        return [other for other in living(game) if other != player]


    def side_of(game, player):
        return "wolves" if game.state["parts"][player] == "wolf" else "village"
