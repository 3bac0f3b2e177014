"""Runs a game's rules in the sandbox, a turn at a time, and journals what they decide."""

import asyncio
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.sandbox import Command, CommandResult, SandboxLimits
from agents_runtime.core.text import clip, printable
from agents_runtime.steps.games import patches, table
from agents_runtime.steps.games.turns import Misshapen, Trial, Turn, read_turn, read_value
from agents_runtime.steps.scope import Scope

MAX_OUTPUT_BYTES = 256 * 1024
MAX_ERROR_CHARS = 1_500
TURN_TIMEOUT_S = 20


@dataclass
class Referee:
    scope: Scope
    rules: str
    players: Sequence[str]
    setup: dict[str, Any]
    trial_timeout_s: float
    _state: dict[str, Any] = field(default_factory=dict)
    _trials: list[Any] = field(default_factory=list)  # the last that were held, since the next are often much alike

    async def take_turn(self, number: int, function: str, *arguments: Any) -> Turn:
        async def decide() -> dict[str, Any]:
            request = {
                "function": function,
                "arguments": arguments,
                "setup": self.setup,
                "players": self.players,
                "people": [player for player in self.players if player in self.scope.people],
                "state": self._state,
                "seed": f"{seed}:{number}",
            }
            result = await self._run(request, TURN_TIMEOUT_S)
            if not result.passed:
                raise self._fault(f"failed in {function}():\n{_complaint(result)}")
            try:
                return await asyncio.to_thread(self._read, result.stdout)  # large schemas are slow to check
            except Misshapen as error:
                raise self._fault(f"gave a turn that cannot be used, in {function}(): {error}") from error

        seed = await self.scope.once("seed", _draw_seed)
        decided = await self.scope.once(f"turn{number}", decide)
        self._state = patches.apply(self._state, decided["state"])
        trials = patches.apply(self._trials, decided["trials"])
        self._trials = trials or self._trials
        turn = Turn.model_validate({**decided["turn"], "trials": trials})
        self.scope.world.count("steps", 1 + len(turn.messages) + len(turn.milestones) + len(turn.trials))
        self.scope.world.count("output_characters", len(json.dumps(decided, ensure_ascii=False)))
        return turn

    async def hold_trial(self, number: int, trial: Trial) -> Any:
        """Has a sandbox to itself and no state, so code that a player wrote can affect only what this returns."""

        async def hold() -> dict[str, Any]:
            result = await self._run({"function": trial.function, "arguments": trial.arguments}, self.trial_timeout_s)
            if not result.passed:
                return {"value": None, "error": _complaint(result)}
            try:
                return {"value": await asyncio.to_thread(read_value, result.stdout), "error": None}
            except Misshapen as error:
                return {"value": None, "error": f"It gave nothing that can be used: {error}."}

        outcome = await self.scope.once(f"turn{number}:trial:{trial.name}", hold)
        self.scope.world.count("output_characters", len(json.dumps(outcome, ensure_ascii=False)))
        return outcome

    def _read(self, printed: bytes) -> dict[str, Any]:
        turn, state = read_turn(printed, self.players)
        fields = turn.model_dump()
        trials = patches.between(self._trials, fields.pop("trials"))
        return {"turn": fields, "state": patches.between(self._state, state), "trials": trials}

    async def _run(self, request: dict[str, Any], timeout_s: float) -> CommandResult:
        limits = SandboxLimits(timeout_s=timeout_s, output_bytes=MAX_OUTPUT_BYTES)
        command = Command(("python", "-I", "-S", "-Xutf8", "table.py"), json.dumps(request).encode(), limits)
        program = await asyncio.to_thread(Path(table.__file__).read_bytes)
        return await self.scope.world.run(command, {"table.py": program, table.RULES_FILE: self.rules.encode()})

    def _fault(self, what: str) -> EndRun:
        return EndRun(StopReason.TEMPLATE_ERROR, f"The rules of {self.scope.title!r} {what}")


async def _draw_seed() -> str:
    return secrets.token_hex(16)


def _complaint(result: CommandResult) -> str:
    """Without standard output, which may hold the game's secrets."""
    said = CommandResult(result.exit_status, b"", result.stderr, result.exceeded).report()
    return printable(clip(said, MAX_ERROR_CHARS))
