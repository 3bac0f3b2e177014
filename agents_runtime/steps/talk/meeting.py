"""One chat while it runs: turns are taken until something ends it."""

import asyncio
from dataclasses import replace
from typing import Any

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import Status
from agents_runtime.language import snippets, stop_words
from agents_runtime.language.bounds import timed
from agents_runtime.steps.asking import NoUsableReply
from agents_runtime.steps.base import run_in_order
from agents_runtime.steps.scope import Scope
from agents_runtime.steps.talk.executing import Desk
from agents_runtime.steps.talk.keys import VARIABLE, Conversation
from agents_runtime.steps.talk.members import Member
from agents_runtime.steps.talk.pool import Pool, Post, last_word
from agents_runtime.steps.talk.progress import Progress
from agents_runtime.steps.talk.speakers import Choice, Floor, title_of
from agents_runtime.steps.talk.speech import Speech

ONLOOKER = ""  # no member's name, so it sees only what was said to all
MAX_KIND_CHARS = 80

_ENDINGS = {
    "signal": "{speaker} said that it was finished",
    "until": "its condition was met",
    "no_progress": "it was repeating itself",
    "max_turns": "it had used all its turns",
    "no_speaker": "no member was allowed to speak next",
    "all_handled": "every message had been handled",
    "unusable_reply": "{speaker} gave no usable reply",
}


class Meeting:
    def __init__(self, scope: Scope, chat: Conversation) -> None:
        self._scope, self._chat = scope, chat
        topic = _topic(scope, chat)
        self._opening = f"A conversation between {', '.join(each.name for each in chat.members)}. The topic:\n{topic}"
        self._pool = Pool(
            topic, list(chat.by_name.values()), history_tokens=chat.history.tokens.evaluate(scope.visible)
        )
        self._floor = Floor(scope, chat, self._pool)
        self._speech = Speech(scope, chat, self._pool)
        self._desk = Desk(scope, topic)
        self._progress = Progress(scope.workspace)
        self._turns = self._chars = 0
        self._speaker = ""
        # A journal from before there were milestones gains none for a chat that is over.
        self._is_over = scope.world.recorder.find(f"{scope.key}:finished") is not None

    async def hold(self) -> list[dict[str, Any]]:
        try:
            reason = await self._take_turns()
        except EndRun as ending:
            if ending.reason.status is not Status.WAITING:  # under its own key, since a linked run may go on
                await self._mark_end(f"ended:{ending.reason}", ending.reason, "the run was ending")
            raise
        await self._mark_end("ended", reason, _ENDINGS[reason].format(speaker=self._speaker))
        return [*(post.as_output for post in self._pool.posts), *await self._summary()]

    async def _take_turns(self) -> str:
        chat = self._chat
        for turn in range(1, chat.max_turns.evaluate(self._scope.visible) + 1):
            await asyncio.sleep(0)  # a turn may wait for nothing else
            if not (choice := await self._floor.give(turn)):
                return "all_handled" if chat.speaker.order == "subscription" else "no_speaker"
            await self._announce(turn, choice)
            try:
                post = await self._hear(choice.member, turn)
            except NoUsableReply:
                if chat.if_unusable == "fail":
                    raise
                return "unusable_reply"
            self._turns = turn
            if reason := self._take_in(choice.member, post):
                return reason
        return "all_handled" if chat.speaker.order == "subscription" and not self._pool.has_pending else "max_turns"

    async def _announce(self, turn: int, choice: Choice) -> None:
        scope, self._speaker = self._scope, title_of(self._scope, choice.member)
        if self._is_over or scope.world.recorder.find(f"{scope.key}:chosen{turn}"):
            return
        scope.world.halt.check()
        data = {"turn": turn, "speaker": choice.member.name, "by": choice.by, "fallback": choice.fallback or None}
        mark = scope.mark if choice.by == "subscription" else scope.mark_openly  # a kind of message is a template
        await mark(f"chosen{turn}", "speaker_chosen", f"{self._speaker} speaks next. {choice.reason}", **data)

    async def _hear(self, member: Member, turn: int) -> Post:
        scope, topic = self._scope, f"turn{turn}"
        post = Post(member.name, "", member.to, kind=member.name)
        if member.role:
            return replace(post, text=await self._words_of(member, member.role, topic))
        if member.executes:
            last = self._pool.to_run_by(member.name)
            outcome = await self._desk.execute(member.executes, last.text, turn)
            post = replace(post, text=outcome.text, result_of=last, is_program=True, passed=outcome.passed)
        else:
            own = scope.item(turn - 1, {VARIABLE: self._pool.described(self._pool.seen_by(member.name))})
            post = replace(post, text=last_word(await run_in_order(member.steps or (), own)) or "[Nothing to add.]")
        await scope.say(topic, member.name, post.text, member.to)
        return post

    async def _words_of(self, member: Member, role: str, topic: str) -> str:
        chat, opening = self._chat, self._opening
        # A small model copies the word that it is shown, so it is not shown one before there is anything to finish.
        could_be_done = not chat.languages or any(post.passed for post in self._pool.posts)
        if chat.stop and member.name in chat.stop.by and could_be_done:
            opening += f"\n\nOnly when the work is finished, end your message with the line {chat.stop.word}"
        closing = [member.ask.render(self._values_for(member.name))] if member.ask else []
        if chat.most_stale_turns and self._progress.stale_turns:
            closing.append("The conversation is repeating itself, and will be ended unless something new is said.")
        max_chars = chat.max_chars.evaluate(self._scope.visible) if chat.max_chars else None
        return await self._speech.of(
            role, member.name, topic, opening=opening, closing="\n\n".join(closing), max_chars=max_chars
        )

    def _take_in(self, member: Member, post: Post) -> str | None:
        """Publishes the post. Returns the reason to end, if there now is one."""
        chat, scope = self._chat, self._scope
        if (said := self._before_signal(member, post.text)) is not None:
            if said:
                self._publish(member, replace(post, text=said))
            return "signal"
        self._publish(member, post)
        if chat.until and chat.until.evaluate({**scope.visible, VARIABLE: self._pool.described(self._pool.posts)}):
            return "until"
        self._progress.note(post, scope.workspace)
        return "no_progress" if 0 < chat.most_stale_turns <= self._progress.stale_turns else None

    def _before_signal(self, member: Member, text: str) -> str | None:
        """Nobody can know that work is finished in the message that holds code yet to be run."""
        stop = self._chat.stop
        if not stop or member.name not in stop.by or snippets.languages_in(text) & self._chat.languages:
            return None
        return stop_words.before(text, stop.word)

    def _publish(self, member: Member, post: Post) -> None:
        if member.publishes:
            values = {**self._scope.visible, VARIABLE: self._pool.described([*self._pool.seen_by(member.name), post])}
            post = replace(post, kind=member.publishes.render(values)[:MAX_KIND_CHARS])
        self._chars += len(post.text)
        if self._chars > self._scope.world.limits.output_characters:  # otherwise counted when the step ends
            self._scope.world.count("output_characters", self._chars)
        self._pool.publish(post)

    async def _summary(self) -> list[dict[str, Any]]:
        if not (summary := self._chat.summary):
            return []
        closing = summary.ask.render(self._values_for(ONLOOKER))
        max_chars = summary.max_chars.evaluate(self._scope.visible) if summary.max_chars else None
        try:
            text = await self._speech.of(
                summary.by, ONLOOKER, "summary", opening=self._opening, closing=closing, max_chars=max_chars
            )
        except NoUsableReply as ending:
            if self._chat.if_unusable == "fail":
                raise
            await self._scope.notify("no_summary", f"{ending.detail} The conversation has no summary.")
            return []
        return [{"role": summary.by, "text": text, "kind": "summary"}]

    async def _mark_end(self, topic: str, reason: str, why: str) -> None:
        if not self._is_over:
            text = f"The conversation ended after {self._turns} turn{'s' * (self._turns != 1)}, because {why}."
            await self._scope.mark_openly(topic, "conversation_ended", text, reason=str(reason), turns=self._turns)

    def _values_for(self, name: str) -> dict[str, Any]:
        return {**self._scope.visible, VARIABLE: self._pool.described(self._pool.seen_by(name))}


def _topic(scope: Scope, chat: Conversation) -> str:
    parts = [chat.topic.render(scope.visible)]
    with timed():
        carried = [text for each in chat.carry if (text := last_word(each.evaluate(scope.visible)))]
    if carried:
        parts.append("\n\n".join(["What earlier work concluded:", *carried]))
    if scope.revision:
        parts.append(f"An earlier conversation was not accepted. {scope.revision.feedback}")
    return "\n\n".join(parts)
