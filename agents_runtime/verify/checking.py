"""Runs one of the platform's checks in a fresh sandbox, once: the journal keeps what was concluded."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from agents_runtime.core.events import VERDICT_STEP, Checked
from agents_runtime.core.sandbox import Command, CommandResult
from agents_runtime.core.text import clip, printable
from agents_runtime.effects.world import KEPT_OUTPUT_CHARS, World
from agents_runtime.verify.delivery import Files

TIMEOUT_S = 120
NO_BROWSER = "this machine has no Chromium (`agentstore doctor` says how to get it)"

_BROWSES = re.compile(r"""(^|[;&|(!"'`]|\b(then|do))\s*browse\b""", re.M)


@dataclass(frozen=True)
class Reading:
    passed: bool
    output: str
    facts: dict[str, Any] = field(default_factory=dict)  # JSON, for the checks that follow


def by_exit_status(result: CommandResult) -> Reading:
    return Reading(result.passed, result.report())


@dataclass(frozen=True)
class Check:
    title: str
    wording: str  # the command, as a person would type it
    command: Command
    files: Files
    read: Callable[[CommandResult], Reading] = by_exit_status
    step: str = VERDICT_STEP
    given: object = None  # JSON: whatever else `read` depends on

    @property
    def key(self) -> str:
        """The same only for the same check on the same files, so a linked run can never replay another's result."""
        files = {path: hashlib.sha256(content).hexdigest() for path, content in self.files.items()}
        command = [self.command.argv, self.command.stdin.hex(), self.command.browser]
        return key_for(self.step, [self.title, command, files, self.given])


def key_for(step: str, identity: object) -> str:
    return f"{step}:{hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:24]}"


async def perform(world: World, check: Check) -> Reading:
    if not world.recorder.find(key := check.key):
        result = await world.run(check.command, check.files)
        reading = check.read(result)
        event = Checked(
            step=check.step,
            title=check.title,
            round=1,
            command=printable(check.wording),
            passed=reading.passed,
            output=printable(clip(reading.output, KEPT_OUTPUT_CHARS)),
            screenshot=await world.keep_screenshot(result),
        )
        await world.recorder.record(key, event, facts=reading.facts)
    entry = world.recorder.find(key)
    assert entry
    assert isinstance(entry.event, Checked)
    return Reading(entry.event.passed, entry.event.output, entry.private.get("facts", {}))


def last_json(result: CommandResult) -> Any:
    """What a tool of the kit printed for `--json`. None if it did not get that far."""
    try:
        return None if result.exceeded else json.loads(result.stdout.rstrip().rpartition(b"\n")[2])
    except (ValueError, RecursionError):
        return None


def browses(text: str) -> bool:
    return bool(_BROWSES.search(text))
