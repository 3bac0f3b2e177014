"""`play`: roles play a game whose rules are a program. The rules decide; the engine asks and keeps the secrets."""

import asyncio
import json
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from agents_runtime.language import replies
from agents_runtime.language.bounds import RenderError
from agents_runtime.language.counts import Count, between
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.language.sections import Section
from agents_runtime.steps import transcript, window
from agents_runtime.steps.asking import NoUsableReply, Question, ask
from agents_runtime.steps.base import Name, Step
from agents_runtime.steps.branches import run_together
from agents_runtime.steps.games.referee import Referee
from agents_runtime.steps.games.turns import Prompted, Told, Turn
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.roles import Label, display_name
from agents_runtime.steps.scope import Scope

MAX_RULES_CHARS = 100_000
MAX_SETUP_CHARS = 250_000


class Game(Section):
    rules: Expression
    players: tuple[str, ...] = Field(min_length=1, max_length=50)
    setup: dict[Name, Expression] = Field({}, max_length=20)
    opening: Template | None = None
    narrator: Label = "Narrator"
    max_moves: Annotated[Count, between(1, 2_000)] = Count(200)
    history_tokens: Annotated[Count, between(50, 100_000)] = Count(window.DEFAULT_HISTORY_TOKENS)
    trial_timeout_s: float = Field(10, gt=0, le=120)


class Play(Step):
    kind = "play"

    play: Game

    @property
    def speakers(self) -> Sequence[str]:
        return self.play.players

    @property
    def runs_code(self) -> bool:
        return True

    def inspect_own(self, lint: Lint) -> set[str]:
        game, lint = self.play, lint.at("play")
        for at, player in enumerate(game.players):
            lint.at("players", at).role(player)
            if player in game.players[:at]:
                lint.at("players", at).fault(f"{player!r} already has a seat. Give each seat a role of its own.")
        for name, value in game.setup.items():
            lint.at("setup", name).uses(value)
        lint.at("rules").uses(game.rules)
        lint.at("opening").uses(game.opening)
        lint.at("max_moves").uses(game.max_moves.expression)
        lint.at("history_tokens").uses(game.history_tokens.expression)
        return set()

    async def perform(self, scope: Scope) -> dict[str, Any]:
        game = self.play
        max_moves = game.max_moves.evaluate(scope.visible)
        room, referee = _Room(scope, game), await _referee(scope, game)
        number, moves_made = 1, 0
        turn = await referee.take_turn(number, "start")
        await room.announce(number, turn)
        while not turn.is_over and turn.then and moves_made + len(turn.movers) <= max_moves:
            moves = await room.collect_moves(number, turn.asks)
            moves |= {trial.name: await referee.hold_trial(number, trial) for trial in turn.trials}
            number, moves_made = number + 1, moves_made + len(moves)
            turn = await referee.take_turn(number, turn.then, moves)
            await room.announce(number, turn)
        if not turn.is_over:
            await scope.notify(
                "max_moves", f"{scope.title!r} was ended at its limit of {max_moves:,} moves.", is_open=True
            )
        return {
            "ended": "finished" if turn.is_over else "max_moves",
            "result": turn.result,
            "moves": moves_made,
            "messages": [{"role": room.name(each.speaker), "text": each.text, "to": each.to} for each in room.told],
        }


async def _referee(scope: Scope, game: Game) -> Referee:
    rules = game.rules.evaluate(scope.visible)
    if not (isinstance(rules, str) and len(rules) <= MAX_RULES_CHARS):
        raise RenderError(f"{game.rules.source} is not a Python program of at most {MAX_RULES_CHARS:,} characters")
    setup = {}
    for name, value in game.setup.items():
        await asyncio.sleep(0)  # each expression may take its full time
        setup[name] = value.evaluate(scope.visible)
        if len(json.dumps(setup, ensure_ascii=False)) > MAX_SETUP_CHARS:
            raise RenderError(f"`setup` has more than {MAX_SETUP_CHARS:,} characters")
    return Referee(scope, rules, game.players, setup, game.trial_timeout_s)


class _Room:
    """What has been said, and who may hear it."""

    def __init__(self, scope: Scope, game: Game) -> None:
        self.told: list[Told] = []
        self._scope, self._game = scope, game
        self._people = [player for player in game.players if player in scope.people]
        self._history_tokens = game.history_tokens.evaluate(scope.visible)
        self._opening = game.opening.render(scope.visible) if game.opening else "You are playing a game."
        if scope.revision:
            self._opening += f"\n\nAn earlier game was not accepted. {scope.revision.feedback}"

    def name(self, player: str | None) -> str:
        return self._game.narrator if player is None else display_name(player, self._scope.roles[player])

    async def announce(self, number: int, turn: Turn) -> None:
        for at, message in enumerate(turn.messages):
            self.told.append(message)
            if all(map(message.reaches, self._people)):  # a person who plays can also watch the run
                audience = None if message.to is None else [self.name(player) for player in message.to]
                await self._scope.say(
                    f"turn{number}:message{at}",
                    self.name(message.speaker),
                    message.text,
                    audience,
                    is_open=audience is None,
                )
        for at, mark in enumerate(turn.milestones):
            await self._scope.mark(f"turn{number}:milestone{at}", mark.name, mark.text, **mark.data)

    async def collect_moves(self, number: int, asks: Sequence[Prompted]) -> dict[str, Any]:
        """People move first, or they could read the others' moves on the run's page."""
        people = [each for each in asks if each.player in self._people]
        others = [each for each in asks if each.player not in self._people]
        moves = {each.player: await self._move(number, each, self._scope) for each in people}
        branches = [(self._scope.branch(), partial(self._move, number, each)) for each in others]
        made = await run_together(self._scope, branches, at_once=len(asks))
        moves |= {each.player: move for each, move in zip(others, made, strict=True)}
        return {each.player: moves[each.player] for each in asks}

    async def _move(self, number: int, asked: Prompted, scope: Scope) -> Any:
        topic = f"turn{number}:seat{self._game.players.index(asked.player)}"
        # With no line under the listener's own name, the prompt is one message, which a person can read as it is.
        lines = [self._line(message) for message in self.told if message.reaches(asked.player)]
        wordings = transcript.wordings(self._opening, lines, "", closing=asked.text, budget=self._history_tokens)
        read = replies.read_text if asked.legal is None else partial(replies.read_json, schema=asked.legal)
        try:
            return (await ask(scope, topic, Question(asked.player, wordings, read, asked.legal, asked.max_tokens)))[0]
        except NoUsableReply as ending:
            await scope.notify(f"{topic}:passed", f"{ending.detail} The game goes on without that move.")
            return None

    def _line(self, message: Told) -> transcript.Line:
        speaker = self.name(message.speaker) + ("" if message.to is None else " (in private)")
        return transcript.Line(speaker, message.text.replace("\n", "\n  "))  # so no text can pass for another line
