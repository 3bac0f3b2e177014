"""The messages of one chat, who may see each, and who has yet to handle it.

None of this is stored. A resumed run publishes the same messages again from the journal, and so has the same pool.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agents_runtime.core.text import clip
from agents_runtime.language.filters import as_text
from agents_runtime.steps.talk.keys import TOPIC
from agents_runtime.steps.talk.members import Member
from agents_runtime.steps.transcript import Line, recent


@dataclass(frozen=True)
class Post(Line):
    kind: str = TOPIC
    is_program: bool = False
    passed: bool | None = None  # of a program that had something to run

    @property
    def in_full(self) -> dict[str, Any]:
        return {"role": self.speaker, "text": self.text, "kind": self.kind, "passed": self.passed}

    @property
    def as_output(self) -> dict[str, Any]:
        output: dict[str, Any] = {"role": self.speaker, "text": self.text}
        if self.kind != self.speaker:
            output["kind"] = self.kind
        if self.to is not None:
            output["to"] = list(self.to)
        if self.is_program:
            output["passed"] = self.passed
        return output


class Pool:
    def __init__(self, topic: str, members: Sequence[Member], *, history_tokens: int) -> None:
        self.opening = Post("", topic)
        self.posts: list[Post] = []
        self.history_tokens = history_tokens
        self._members = members
        self._views: dict[str, list[Post]] = {member.name: [] for member in members}
        self._pending = [(member, self.opening) for member in members if TOPIC in member.listens]

    def publish(self, post: Post) -> None:
        self.posts.append(post)
        for member in self._members:
            if member.name == post.speaker:
                self._views[member.name].append(post)
            elif post.is_heard_by(member.name) and post.kind in member.listens:
                self._pending.append((member, post))
            elif post.is_heard_by(member.name) and member.follows(post.kind):
                self._views[member.name].append(post)

    @property
    def has_pending(self) -> bool:
        return bool(self._pending)

    def take_pending(self) -> tuple[Member, Post] | None:
        """The oldest. Only now does its listener see it, so that it is the last thing in that member's prompt."""
        if not self._pending:
            return None
        member, post = self._pending.pop(0)
        if post is not self.opening:
            self._views[member.name].append(post)
        return member, post

    def seen_by(self, name: str) -> Sequence[Post]:
        """Whoever is not a member sees what was said to all."""
        return self._views[name] if name in self._views else [post for post in self.posts if post.to is None]

    def to_run_by(self, name: str) -> Post:
        """The last thing that the member saw. What a program printed is never code to run."""
        last = (self.seen_by(name) or [self.opening])[-1]
        return Post("", "") if last.is_program else last

    def described(self, posts: Sequence[Post]) -> dict[str, Any]:
        """What a template has as `conversation`."""
        return {
            "topic": self.opening.text,
            "messages": [post.in_full for post in posts],
            "last": (posts[-1] if posts else self.opening).in_full,
            "text": recent(posts, self.history_tokens),
            "turns": len(self.posts),
        }


def last_word(output: Any, max_chars: int = 20_000) -> str:
    """What a step's output says. That of a chat is its summary, or else the last thing that it said to all."""
    if isinstance(output, list) and all(map(_is_message, output)):
        output = next((each["text"] for each in reversed(output) if each.get("to") is None), "")
    return clip(as_text(_public(output)), max_chars)


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and {"role", "text"} <= value.keys()


def _public(value: Any) -> Any:
    """Without the private messages of any chat or game inside it."""
    if isinstance(value, list):
        return [_public(each) for each in value if not (_is_message(each) and each.get("to") is not None)]
    return {name: _public(each) for name, each in value.items()} if isinstance(value, dict) else value
