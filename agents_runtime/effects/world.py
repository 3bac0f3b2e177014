"""The one object through which the steps of a run reach anything outside themselves."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import EndRun, Unavailable
from agents_runtime.core.events import Checked, FileRef, FileWritten, Recorded
from agents_runtime.core.hiring import Work
from agents_runtime.core.journal import Blobs
from agents_runtime.core.model import Models
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.sandbox import Command, CommandResult, Sandbox
from agents_runtime.core.text import clip
from agents_runtime.effects.budget import Budget
from agents_runtime.effects.calls import Call, Caller, Reply
from agents_runtime.effects.halt import Halt
from agents_runtime.effects.limits import RunLimits
from agents_runtime.effects.recorder import Recorder
from agents_runtime.workspace.files import reference

MAX_COMMAND_BYTES = 100_000
KEPT_OUTPUT_CHARS = 20_000


@dataclass(frozen=True)
class World:
    recorder: Recorder
    caller: Caller
    models: Models
    sandbox: Sandbox
    blobs: Blobs
    halt: Halt
    limits: RunLimits
    budget: Budget
    belongings: Belongings
    paid_hires: Mapping[str, Work] = field(default_factory=dict)  # by an earlier run, under the key of each ending
    _used: Counter[str] = field(default_factory=Counter)

    def count(self, what: Literal["steps", "calls", "output_characters"], amount: int = 1) -> None:
        self._used[what] += amount
        if self._used[what] > (most := getattr(self.limits, what)):
            raise EndRun(StopReason.LIMIT_REACHED, f"A run has at most {most:,} {what.replace('_', ' ')}.")

    async def call(self, call: Call) -> Reply:
        self.count("calls")
        await asyncio.sleep(0)  # even when the reply is replayed
        if not self.recorder.find(call.key):
            self.halt.check()  # an inner team has a halt of its own
        return await self.caller.call(call)

    async def once(self, key: str, step: str, effect: Callable[[], Awaitable[Any]]) -> Any:
        """Keeps the effect's JSON result for every replay. A crash can repeat the effect, so that must do no harm."""
        if recorded := self.recorder.find(key):
            return json.loads(recorded.private["value"])
        self.halt.check()
        value = json.dumps(await effect())
        await self.recorder.record(key, Recorded(step=step), value=value)
        return json.loads(value)

    async def execute(self, key: str, command: Command, files: Mapping[str, bytes], about: Checked) -> Checked:
        """Runs a command on a copy of the files, once, and records `about` with the result filled in."""
        if (recorded := self.recorder.find(key)) and isinstance(recorded.event, Checked):
            return recorded.event
        result = await self.run(command, files)
        output, screenshot = clip(result.report(), KEPT_OUTPUT_CHARS), await self.keep_screenshot(result)
        checked = about.model_copy(update={"passed": result.passed, "output": output, "screenshot": screenshot})
        await self.recorder.record(key, checked)
        return checked

    async def run(self, command: Command, files: Mapping[str, bytes]) -> CommandResult:
        """Records nothing, so the caller must record what it concludes."""
        if sum(len(argument.encode()) + 8 for argument in command.argv) > MAX_COMMAND_BYTES:
            raise EndRun(StopReason.LIMIT_REACHED, f"A command has at most {MAX_COMMAND_BYTES:,} bytes.")
        try:
            async with self.halt.interruptible():
                return await self.sandbox.run(command, files)
        except Unavailable as error:
            raise EndRun(StopReason.SANDBOX_UNAVAILABLE, str(error)) from error

    async def keep_screenshot(self, result: CommandResult) -> FileRef | None:
        """Stores the command's screenshot, if it has one, and returns the value for `Checked.screenshot`."""
        if result.screenshot is None:
            return None
        file = reference(result.screenshot)
        await self.blobs.put(file.digest, result.screenshot)
        return file

    async def keep_file(self, *, key: str, step: str, path: str, content: bytes) -> None:
        if not self.recorder.find(key):
            file = reference(content)
            await self.blobs.put(file.digest, content)
            await self.recorder.record(key, FileWritten(step=step, path=path, file=file))
