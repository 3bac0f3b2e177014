"""AutoGen's termination conditions, as the endings of a chat."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from agents_runtime.importers.blueprint import Blueprint, present
from agents_runtime.importers.quoting import quoted
from agents_runtime.importers.values import Value

MAX_TURNS = 1_000
MAX_CONDITIONS = 10
DEFAULT_TURNS = 12


def opened(component: Value) -> tuple[str, Value]:
    """The name of a component's class, and its settings. The class is never imported."""
    component.ignore("component_type", "version", "component_version", "description", "label")
    return component.required("provider").text.rpartition(".")[2][:80], component["config"]


def endings(team: Blueprint, config: Value, members: Mapping[str, str], roles: Collection[str]) -> dict[str, Any]:
    """`members` maps AutoGen's names to ours. `roles` are the members that simply speak."""
    limits = [config["max_turns"].number(default=0, most=MAX_TURNS)]
    stop, until = None, []
    for condition in _alternatives(config["termination_condition"]):
        kind, settings = opened(condition)
        if kind == "MaxMessageTermination":
            limits.append(_turns(settings))
        elif kind == "TextMentionTermination" and not stop and (stop := _signal(team, settings, members, roles)):
            continue
        elif expression := _expression(team, condition, members):
            until.append(expression)
    if not any(limits):
        team.notes.add(f"The chat sets no limit on turns, so it gets {DEFAULT_TURNS}.")
    return present(max_turns=min(filter(None, limits), default=DEFAULT_TURNS), stop=stop, until=" or ".join(until))


def _alternatives(condition: Value) -> Iterator[Value]:
    if condition and opened(condition)[0] == "OrTerminationCondition":
        for each in condition["config"]["conditions"].each(most=MAX_CONDITIONS):
            yield from _alternatives(each)
    elif condition:
        yield condition


def _turns(settings: Value) -> int:
    """AutoGen counts the task as a message."""
    return settings.required("max_messages").number(default=0, least=2, most=MAX_TURNS + 1) - 1


def _signal(
    team: Blueprint, settings: Value, members: Mapping[str, str], roles: Collection[str]
) -> dict[str, Any] | None:
    """Those in `stop.by` are told the word, so only the ones who knew it already are listed."""
    word = settings.required("text").text
    heard = {name: team.roles.get(name, {}) for name in _sources(settings, members) or members.values()}
    knowing = [name for name, role in heard.items() if word in role.get("instructions", "")]
    if not knowing or not set(knowing) <= set(roles) or not re.fullmatch(r"\w([\w -]{0,38}\w)?", word):
        return None
    return {"by": [name for name, role in heard.items() if name in knowing or role.get("person")], "word": word}


def _sources(settings: Value, members: Mapping[str, str]) -> list[str]:
    return [members[each.text] for each in settings["sources"].each(most=20) if each.text in members]


def _expression(team: Blueprint, condition: Value, members: Mapping[str, str]) -> str:
    """It holds from the moment that the condition is met, as AutoGen's `and` expects."""
    kind, settings = opened(condition)
    if kind in ("AndTerminationCondition", "OrTerminationCondition"):
        parts = [_expression(team, each, members) for each in settings["conditions"].each(most=MAX_CONDITIONS)]
        joined = (" and " if kind.startswith("And") else " or ").join(filter(None, parts))
        return joined and f"({joined})"
    if kind == "MaxMessageTermination":
        return f"conversation.turns >= {_turns(settings)}"
    speakers = ", ".join(map(quoted, _sources(settings, members)))
    messages = f'conversation.messages|where("role", {speakers})' if speakers else "conversation.messages"
    if kind == "TextMentionTermination":
        return f'{quoted(settings.required("text").text)} in {messages}|pluck("text")|join(" ")'
    if kind == "SourceMatchTermination" and speakers:
        return f"{messages}|length > 0"
    if kind == "HandoffTermination" and team.roles.get(members.get(settings["target"].text, ""), {}).get("person"):
        return ""  # the chat waits for that person instead
    team.notes.left_out(f"the ending {kind} ({condition.place})")
    return ""
