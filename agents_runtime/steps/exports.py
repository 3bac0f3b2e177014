"""JSON Lines files made from the finished items of a loop, whether or not the loop reaches its end."""

import asyncio
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.language.bounds import RenderError, timed
from agents_runtime.language.filters import json_lines
from agents_runtime.language.rendering import Expression
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import clean_path


@dataclass(frozen=True)
class Exports:
    wanted: Mapping[str, Expression]  # by path
    items: int
    finished: dict[int, dict[str, str]] = field(default_factory=dict)  # each item's lines, by path

    async def add(self, index: int, item: Scope) -> None:
        lines = {}
        for path, expression in self.wanted.items():
            await asyncio.sleep(0)  # each expression may take its full time
            try:
                records = expression.evaluate(item.visible)
                with timed():
                    lines[path] = json_lines(records)
            except RenderError as error:  # as an ending, which lets the calls of other items finish
                raise EndRun(StopReason.TEMPLATE_ERROR, f"The export to {path} failed: {error}.") from error
            item.world.count("output_characters", len(lines[path]))
        self.finished[index] = lines

    async def save(self, scope: Scope) -> None:
        if not self.wanted:
            return
        in_order = [self.finished[index] for index in sorted(self.finished)]
        files = {clean_path(path): "".join(item[path] for item in in_order).encode() for path in self.wanted}
        # A run that goes on later exports more from the same position, so the key must come from the content too.
        topic = f"export{len(in_order)}-{hashlib.sha256(b'|'.join(files.values())).hexdigest()[:16]}"
        await scope.save(topic, files)
        lines = {path: content.count(b"\n") for path, content in files.items()}
        listed = ", ".join(f"{count:,} line{'s' * (count != 1)} in {path}" for path, count in lines.items())
        text = f"Exported {len(in_order)} of {self.items}: {listed}."
        await scope.mark_openly(topic, "exported", text, finished=len(in_order), items=self.items, lines=lines)
