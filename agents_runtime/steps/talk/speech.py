"""Asks a role for prose, with as much of the conversation as the budget holds."""

import re
from collections.abc import Sequence
from functools import partial

from agents_runtime.core.text import clip
from agents_runtime.language import replies
from agents_runtime.steps import transcript
from agents_runtime.steps.asking import NoUsableReply, Question, Turns, ask
from agents_runtime.steps.scope import Scope
from agents_runtime.steps.talk.keys import Conversation
from agents_runtime.steps.talk.pool import Pool, Post

RUNNING_SUMMARY_CHARS = 800

_ANY_MESSAGE = {"type": "object", "required": ["message"], "properties": {"message": {"type": "string"}}}


class Speech:
    def __init__(self, scope: Scope, chat: Conversation, pool: Pool) -> None:
        self._scope, self._history, self._pool = scope, chat.history, pool
        self._max_tokens = chat.max_tokens.evaluate(scope.visible) if chat.max_tokens else None
        self._summaries: list[tuple[Sequence[Post], str]] = [([], "")]  # each with all the posts that it covers

    async def of(self, role: str, name: str, topic: str, *, opening: str, closing: str, max_chars: int | None) -> str:
        """`name` is the member whose view of the conversation the role is given."""
        posts, budget, latest = self._pool.seen_by(name), self._pool.history_tokens, self._history.latest
        summary = ""
        if by := self._history.summary_by:
            summary = await self._running_summary(by, topic, posts[: transcript.dropped(posts, budget, latest)])
        wordings = transcript.wordings(
            opening, posts, name, closing=closing, budget=budget, latest=latest, summary=summary
        )
        return await self._ask(role, topic, wordings, max_chars)

    async def _running_summary(self, role: str, topic: str, dropped: Sequence[Post]) -> str:
        """Members share one only as far as they saw the same, so it tells nobody what was said to another."""
        usable = (each for each in reversed(self._summaries) if each[0] == dropped[: len(each[0])])
        covered, summary = max(usable, key=lambda each: len(each[0]))
        if fresh := [transcript.Line(post.speaker, post.text) for post in dropped[len(covered) :]]:
            opening = f"The topic:\n{self._pool.opening.text}\n\nNotes so far: {summary or 'none'}"
            closing = "Rewrite the notes so that they cover these turns too. Keep decisions, facts and open points."
            wordings = transcript.wordings(opening, fresh, "", closing=closing, latest=len(fresh))
            try:
                summary = clip(await self._ask(role, f"{topic}:notes", wordings, RUNNING_SUMMARY_CHARS), 2_000)
            except NoUsableReply as ending:
                await self._scope.notify(f"{topic}:no_notes", f"{ending.detail} The earlier notes stay.")
            self._summaries.append((dropped, summary))
        return summary

    async def _ask(self, role: str, topic: str, wordings: Sequence[Turns], max_chars: int | None) -> str:
        question = Question(role, wordings, replies.read_text, max_output_tokens=self._max_tokens)
        if max_chars and role not in self._scope.people:
            # A server that enforces schemas ends the string there, where a limit on tokens would spoil the reply.
            schema = {**_ANY_MESSAGE, "properties": {"message": {"type": "string", "maxLength": max_chars}}}
            question = Question(role, wordings, partial(_read_message, max_chars), schema, self._max_tokens)
        return (await ask(self._scope, topic, question))[0]


def _read_message(max_chars: int, reply: str) -> str:
    """Plain text will do as well. A message that the limit ended loses its unfinished sentence."""
    text = replies.read_text(reply)
    if text.startswith(("{", "```json")):
        text = replies.read_json(text, _ANY_MESSAGE)["message"]
    if len(text) == max_chars:
        sentences = re.match(r".*(?<!\d)[.!?\u3002](?=\s|$)", text, re.DOTALL)
        text = sentences[0] if sentences else f"{text}\u2026"
    return replies.read_text(text)
