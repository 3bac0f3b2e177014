"""Chooses who speaks next. Whatever the chooser says, the one chosen is a member that is allowed to."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from agents_runtime.core.model import Message
from agents_runtime.core.text import clip
from agents_runtime.language import names, replies, snippets
from agents_runtime.language.filters import as_text
from agents_runtime.steps import people
from agents_runtime.steps.asking import NoUsableReply, Question, ask
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import Scope
from agents_runtime.steps.talk.keys import VARIABLE, Conversation
from agents_runtime.steps.talk.members import Member
from agents_runtime.steps.talk.pool import Pool

SHOWN_MESSAGES = 3
SHOWN_CHARS = 1_000
DESCRIPTION_CHARS = 200

_HOW = {
    "turn": "It is their turn.",
    "first": "They open the conversation.",
    "only": "No other member may.",
    "rule": "A rule chose them.",
    "model": "{source} chose them.",
    "person": "{source} chose them.",
    "subscription": "They listen for {source}.",
}
_ANY_NAME = {"type": "object", "required": ["next"], "properties": {"next": {"type": "string"}}}


@dataclass(frozen=True)
class Choice:
    member: Member
    by: str  # a key of _HOW
    source: str = ""  # the role that chose, or the kind of message that is handled
    fallback: str = ""  # why the chooser's answer was not used

    @property
    def reason(self) -> str:
        return (
            f"{self.fallback} The next in turn speaks." if self.fallback else _HOW[self.by].format(source=self.source)
        )


def title_of(scope: Scope, member: Member) -> str:
    return member.given_name or display_name(member.name, scope.roles[member.name])


class Floor:
    def __init__(self, scope: Scope, chat: Conversation, pool: Pool) -> None:
        self._scope, self._chat, self._pool = scope, chat, pool
        self._seat: int | None = None  # of the last speaker: a member that is listed twice has two

    async def give(self, turn: int) -> Choice | None:
        """None if nobody may speak."""
        if self._chat.speaker.order == "subscription":
            pending = self._pool.take_pending()
            return Choice(pending[0], "subscription", pending[1].kind) if pending else None
        if not (seats := self._allowed()):
            return None
        members = self._chat.members
        choice = await self._choose(f"speaker{turn}", {members[seat].name: members[seat] for seat in seats})
        self._seat = next(seat for seat in seats if members[seat].name == choice.member.name)
        return choice

    def _allowed(self) -> list[int]:
        """In turn from the last speaker, which is also what a model that is unsure picks."""
        chat, start = self._chat, 0 if self._seat is None else self._seat + 1
        seats = [(start + step) % len(chat.members) for step in range(len(chat.members))]
        if self._seat is None:
            return seats
        last = chat.members[self._seat].name
        followers = set(chat.transitions.get(last, chat.by_name)) - (set() if chat.repeats else {last})
        return [seat for seat in seats if chat.members[seat].name in followers]

    async def _choose(self, topic: str, allowed: dict[str, Member]) -> Choice:
        chat, scope = self._chat, self._scope
        if chat.first and self._seat is None:
            return Choice(allowed[chat.first], "first")
        if chat.speaker.rule:
            named = chat.speaker.rule.evaluate({**scope.visible, VARIABLE: self._pool.described(self._pool.posts)})
            return self._named(as_text(named), allowed, "rule", "The rule")
        if not (role := chat.speaker.by):
            return Choice(next(iter(allowed.values())), "turn")
        allowed = {name: member for name, member in allowed.items() if await self._has_work(member)} or allowed
        if len(allowed) == 1:
            return Choice(next(iter(allowed.values())), "only")
        chooser = display_name(role, scope.roles[role])
        if role in scope.people:
            text = f"{self._latest(role)}\n\nWho speaks next?".strip()
            request = people.Request(chooser, text, "choose", tuple(allowed), seat=role)
            return self._named((await people.consult(scope, topic, request)).text or "", allowed, "person", chooser)
        try:
            name, _ = await ask(scope, topic, self._question(role, allowed))
        except NoUsableReply:
            name = ""
        return self._named(name, allowed, "model", chooser)

    def _named(self, name: str, allowed: dict[str, Member], by: str, chooser: str) -> Choice:
        try:
            return Choice(allowed[self._meant(name, allowed)], by, chooser)
        except replies.Unusable:
            return Choice(next(iter(allowed.values())), by, chooser, f"{chooser} named no member who may speak.")

    def _meant(self, name: str, allowed: dict[str, Member]) -> str:
        return names.meant(name, {each: title_of(self._scope, member) for each, member in allowed.items()})

    async def _has_work(self, member: Member) -> bool:
        if not member.executes:
            return True
        await asyncio.sleep(0)  # a message can be long, and twenty members may read it
        return not snippets.languages_in(self._pool.to_run_by(member.name).text).isdisjoint(member.executes.languages)

    def _latest(self, role: str) -> str:
        posts = self._pool.seen_by(role)[-SHOWN_MESSAGES:]
        return "\n\n".join(f"{post.speaker}: {clip(post.text, SHOWN_CHARS)}" for post in posts)

    def _question(self, role: str, allowed: dict[str, Member]) -> Question[str]:
        def read(reply: str) -> str:
            with suppress(replies.Unusable):
                reply = replies.read_json(reply, _ANY_NAME)["next"]
            return self._meant(replies.read_text(reply), allowed)

        roster = [f"- {name}: {self._description(member)}" for name, member in self._chat.by_name.items()]
        head = "\n".join([f"The topic:\n{self._pool.opening.text}\n\nThe members:", *roster])
        wordings = [f"{head}\n\n{self._latest(role)}".strip(), head]
        schema = {**_ANY_NAME, "properties": {"next": {"type": "string", "enum": list(allowed)}}}
        turns = [[Message("user", f"{wording}\n\nWho should speak next?")] for wording in wordings]
        limit = self._chat.max_tokens
        return Question(role, turns, read, schema, limit.evaluate(self._scope.visible) if limit else None)

    def _description(self, member: Member) -> str:
        if member.does:
            return member.does
        if member.role:
            return " ".join(self._scope.roles[member.role].instructions.split())[:DESCRIPTION_CHARS]
        return "Runs the code in the last message." if member.executes else "A team of its own."
