"""The faults in a chat's keys that can be found before it runs."""

from collections.abc import Collection, Iterable

from agents_runtime.language.sections import suggest
from agents_runtime.steps.base import inspect_in_order
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.talk.keys import TOPIC, VARIABLE, Conversation
from agents_runtime.steps.talk.members import Member


def inspect(chat: Conversation, lint: Lint) -> None:
    inside = lint.seeing({VARIABLE})
    lint.at("topic").uses(chat.topic)
    for at, carried in enumerate(chat.carry):
        lint.at("carry", at).uses(carried)
    for key, count in (("max_turns", chat.max_turns), ("max_tokens", chat.max_tokens), ("max_chars", chat.max_chars)):
        lint.at(key).uses(count.expression if count else None)
    lint.at("history", "tokens").uses(chat.history.tokens.expression)
    inside.at("until").uses(chat.until)
    if chat.history.summary_by is not None:
        lint.at("history", "summary_by").role(chat.history.summary_by)
    if summary := chat.summary:
        lint.at("summary", "by").role(summary.by)
        inside.at("summary", "ask").uses(summary.ask)
        lint.at("summary", "max_chars").uses(summary.max_chars.expression if summary.max_chars else None)
    for at, member in enumerate(chat.members):
        _inspect_member(chat, member, lint.at("members", at))
    if chat.stop:
        roles = [member.name for member in chat.members if member.role]
        _require(chat.stop.by, roles, "a member that is a role", lint.at("stop", "by"))
    _inspect_order(chat, inside)
    _inspect_kinds(chat, lint)


def _inspect_member(chat: Conversation, member: Member, lint: Lint) -> None:
    inside = lint.seeing({VARIABLE})
    if member.role is not None:
        lint.role(member.role)
    if chat.by_name[member.name] != member:
        lint.fault(f"another member is also called {member.name!r}. Give each its own `name`.")
    inside.at("ask").uses(member.ask)
    inside.at("publishes").uses(member.publishes)
    lint.at("executes", "keeps").path(member.executes.keeps if member.executes else None)
    inspect_in_order(member.steps or (), inside.at("steps"))
    _require(member.to or (), chat.by_name, "a member", lint.at("to"))


def _inspect_order(chat: Conversation, lint: Lint) -> None:
    if chat.speaker.by is not None:
        lint.at("speaker", "by").role(chat.speaker.by)
    lint.at("speaker", "rule").uses(chat.speaker.rule)
    _require([chat.first] if chat.first else [], chat.by_name, "a member", lint.at("first"))
    for name, followers in chat.transitions.items():
        _require([name, *followers], chat.by_name, "a member", lint.at("transitions", name))
    if chat.speaker.order != "subscription":
        if any(member.listens for member in chat.members):
            lint.at("members").fault("has a member that `listens`. Add `speaker: subscription` to the chat.")
    elif chat.first or chat.transitions or not chat.repeats:
        lint.at("speaker").fault("cannot go with `first`, `transitions` or `repeats`: the messages decide who speaks.")
    elif not any(TOPIC in member.listens for member in chat.members):
        lint.at("speaker").fault(f"would never begin. Give a member `listens: [{TOPIC}]`.")


def _inspect_kinds(chat: Conversation, lint: Lint) -> None:
    kinds = {TOPIC, *(member.publishes.source.strip() if member.publishes else member.name for member in chat.members)}
    if any("{" in kind for kind in kinds):
        return
    for at, member in enumerate(chat.members):
        _require(member.listens, kinds, "a kind that is published", lint.at("members", at, "listens"))
        _require(member.sees or (), kinds, "a kind that is published", lint.at("members", at, "sees"))


def _require(names: Iterable[str], known: Collection[str], what: str, lint: Lint) -> None:
    if stray := next((name for name in names if name not in known), None):
        lint.fault(f"{stray!r} is not {what}. {suggest(stray, known)}")
