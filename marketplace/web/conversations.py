"""A JSON Lines file of conversations, as the explorer reads it. Any team may have written it, or a buyer brought it."""

import io
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from agents_runtime.core.text import printable

SUFFIXES = (".jsonl", ".ndjson")
MAX_LINES = 20_000
MAX_CHARTED_REASONS = 12
MAX_LABEL_CHARS = 80
MAX_SHOWN_COUNTS = 10
MAX_SHOWN_MESSAGES = 400
MAX_SHOWN_CHARS = 200_000  # of one conversation
NO_REASON = "not_given"


@dataclass(frozen=True)
class Message:
    speaker: str
    text: str
    is_cut: bool


@dataclass(frozen=True)
class Conversation:
    line: int
    task: str
    reason: str
    messages: list[Message]
    lapses: dict[str, int]

    @property
    def has_reason(self) -> bool:
        return self.reason != NO_REASON

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(message.speaker for message in self.messages))

    @property
    def shown(self) -> list[Message]:
        shown, room = [], MAX_SHOWN_CHARS
        for message in self.messages[:MAX_SHOWN_MESSAGES]:
            if room > 0:
                shown.append(Message(message.speaker, message.text[:room], message.is_cut or len(message.text) > room))
            room -= len(message.text)
        return shown

    def mentions(self, words: Sequence[str]) -> bool:
        whole = "\n".join([self.task, *self.speakers, *(message.text for message in self.messages)]).casefold()
        return all(word in whole for word in words)


@dataclass
class Dataset:
    conversations: list[Conversation] = field(default_factory=list)
    unread_lines: list[int] = field(default_factory=list)
    is_cut: bool = False

    @property
    def has_reasons(self) -> bool:
        return any(each.has_reason for each in self.conversations)


@dataclass(frozen=True)
class Ending:
    reason: str
    count: int
    percent: int


def is_json_lines(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def read(content: bytes) -> Dataset:
    dataset = Dataset()
    text = content.decode(json.detect_encoding(content), errors="replace")
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if number > MAX_LINES:
            dataset.is_cut = True
            break
        if conversation := _conversation(number, line):
            dataset.conversations.append(conversation)
        elif line.strip():
            dataset.unread_lines.append(number)
    return dataset


def endings(conversations: Sequence[Conversation]) -> list[Ending]:
    counts = Counter(each.reason for each in conversations).most_common(MAX_CHARTED_REASONS)
    return [Ending(reason, count, round(100 * count / len(conversations))) for reason, count in counts]


def _conversation(number: int, line: str) -> Conversation | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not (isinstance(record, dict) and isinstance(said := record.get("messages", _pair(record)), list)):
        return None
    messages = [message for each in said if (message := _message(each, record))]
    if len(messages) < len(said):
        return None
    counts = record["counts"] if isinstance(record.get("counts"), dict) else {}
    written = {_label(name): str(count).removesuffix(".0") for name, count in list(counts.items())[:MAX_SHOWN_COUNTS]}
    lapses = {name: int(count) for name, count in written.items() if re.fullmatch(r"[1-9][0-9]{0,8}", count)}
    task = _text(record.get("task")) or next((message.text for message in messages), "")
    return Conversation(number, task, _label(record.get("reason")) or NO_REASON, messages, lapses)


def _pair(record: dict[str, Any]) -> list[dict[str, Any]]:
    solution = {"role": "Solution", "text": record.get("solution"), "cut": record.get("cut")}
    return [{"role": "Instruction", "text": record.get("instruction")}, solution]


def _message(given: Any, record: dict[str, Any]) -> Message | None:
    """A role-play names who played each role. Chat formats call the text `content`."""
    if not (isinstance(given, dict) and isinstance(text := given.get("text", given.get("content")), str)):
        return None
    role = _label(given.get("role")) or "Unnamed"
    return Message(_label(record.get(role)) or role, printable(text), given.get("cut") is True)


def _text(value: Any) -> str:
    return printable(value).strip() if isinstance(value, str) else ""


def _label(value: Any) -> str:
    return _text(value[:MAX_LABEL_CHARS]) if isinstance(value, str) else ""
