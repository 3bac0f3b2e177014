"""The stand-in for every model: it gives the kind of reply that was asked for, and keeps each call."""

import json
import re
from collections import Counter

from agents_runtime.core.model import Message
from agents_runtime.core.text import clip
from agents_runtime.effects.calls import Call, Caller, Reply
from agents_runtime.engine import history
from agents_runtime.engine.dry_run.placeholders import WORD, fitting
from agents_runtime.engine.dry_run.report import DryCall
from agents_runtime.engine.rehearsal import CutShort, Scratch
from agents_runtime.language import edits

MAX_CALLS = 300
MAX_CALLS_CHARS = 2_000_000
SHOWN_CHARS = 20_000  # of one message or file


def _request(wording: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\{\w+\\}", "(.{1,200}?)", re.escape(wording)))


_FILE = _request("Reply with all of {path} in one code block.")
_FUNCTION = _request(edits.HOW_TO_WRITE_FUNCTION)
_FUNCTIONS = _request(edits.HOW_TO_EDIT_CODE)
_PASSAGES = _request(edits.HOW_TO_EDIT)


class StandInCaller(Caller):
    """Reserves nothing and journals nothing. It outlasts a replay, which gets the same replies again."""

    def __init__(self, scratch: Scratch, *, is_code_run: bool) -> None:
        self.calls: list[DryCall] = []
        self._scratch = scratch
        self._is_code_run = is_code_run
        self._replies: dict[str, str] = {}
        self._turns: Counter[tuple[str, str]] = Counter()
        self._chars = 0

    async def call(self, call: Call) -> Reply:
        if call.key not in self._replies:
            self._chars += sum(len(message.text) for message in call.prompt.messages)
            if len(self.calls) >= MAX_CALLS:
                raise CutShort(f"It reached {MAX_CALLS} calls.")
            if self._chars > MAX_CALLS_CHARS:
                raise CutShort(f"Its prompts and replies passed {MAX_CALLS_CHARS:,} characters.")
            reply = self._replies[call.key] = await self._reply(call)
            self._chars += len(reply)
            shown = tuple(Message(each.role, clip(each.text, SHOWN_CHARS)) for each in call.prompt.messages)
            self.calls.append(DryCall(call.step, call.title, call.role, shown, clip(reply, SHOWN_CHARS)))
        return Reply(self._replies[call.key], "complete")

    async def _reply(self, call: Call) -> str:
        if (schema := call.prompt.schema) is not None:
            # Each time that a step asks the same, it gets the next choice: an agent tries each tool, then finishes.
            asked = call.step, json.dumps(schema)
            self._turns[asked] += 1
            return json.dumps(fitting(schema, turn=self._turns[asked] - 1), ensure_ascii=False)
        request = next((each.text for each in call.prompt.messages[::-1] if each.role == "user"), "")[-SHOWN_CHARS:]
        text = f"[{WORD.capitalize()} {len(self.calls) + 1}: what {call.role} would write.]"
        if function := _FUNCTION.search(request):
            return _functions(function[1])
        if _FUNCTIONS.search(request):
            return _functions(f"{WORD}_{len(self.calls) + 1}")
        if (edited := _PASSAGES.search(request)) and (old := await self._text_of(edited[1])):
            return f"<<<<<<< SEARCH\n{old}\n=======\n{old}\n{text}\n>>>>>>> REPLACE"
        if self._is_code_run and not _FILE.search(request) and "code" in call.prompt.messages[0].text + request:
            return f"{text}\n```python\nprint('{WORD} {len(self.calls) + 1}')\n```"
        return text

    async def _text_of(self, path: str) -> str:
        file = history.latest_files(self._scratch.entries).get(path)
        return (await self._scratch.get(file.digest)).decode(errors="replace").strip("\r\n") if file else ""


def _functions(name: str) -> str:
    """In both of the languages that can be edited by function. The one that suits the file is taken."""
    name = name.rpartition(".")[2]
    python, javascript = f'def {name}():\n    return "{WORD}"', f'function {name}() {{\n  return "{WORD}";\n}}'
    return f"```python\n{python}\n```\n```javascript\n{javascript}\n```"
