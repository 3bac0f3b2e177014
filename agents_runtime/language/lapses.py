"""The four ways in which a role-play stops making progress, told from a message's words with no model call.

Each test asks whether the message is nothing but the lapse, since setting real work aside is the worse mistake.
"""

import re
from collections.abc import Sequence
from enum import StrEnum

SHORTEST_REPEATED_SOLUTION_WORDS = 8  # two instructions may well share a short answer
LONGEST_EMPTY_MESSAGE_CHARS = 600


class Lapse(StrEnum):
    ROLE_FLIP = "role_flip"
    REPETITION = "repetition"
    EMPTY_PROMISE = "empty_promise"
    COURTESY = "courtesy"


def _opening(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:sure|ok|okay|yes|now|next|first|then|and),? )*(?:{'|'.join(phrases)})(?!\w)")


_COURTESY = _opening(
    r"(?:sure|ok|okay|certainly|of course|absolutely|understood|got it|great|perfect|excellent|likewise|you too)$",
    r"(?:many )?thank(?:s| you)|you(?:'re| are) (?:very |most )?welcome|(?:it was |it's )?(?:my|a) pleasure",
    r"(?:good)?bye|take care|no problem|good luck|have a (?:good|great|nice|wonderful)|(?:great|good) (?:job|work)",
    r"well done|(?:i'm |i am )?(?:glad|happy) (?:to|i could)|i (?:really )?appreciate|(?:please )?let me know if",
    r"feel free to (?:ask|reach)|next request",
)
_PROMISE = _opening(
    r"(?:i|we)(?: will|'ll| shall| am going to|'m going to| are going to)|let me|i(?:'m| am) working on"
)
_ORDER = _opening(
    r"your (?:next |first )?(?:task|instruction|job) is|i (?:need|want|would like) you to",
    r"(?:please|(?:can|could|would) you(?: please)?) (?:write|create|implement|design|make|build|develop|solve|do)",
)
_SERVICE = _opening(
    r"(?:how|what) (?:else )?(?:can|may) i (?:help|assist|do for)|what (?:would you like|do you want) me to",
    r"(?:please )?give me (?:an|the next|your(?: next)?) instruction|here(?: is|'s) (?:my|the) solution",
)
_LABEL = re.compile(r"[\s*#]*+(?:next )?(instruction|solution)\**:[\s*]*", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"[.!?]+(?:\s+|$)|\n")
_CONTENT = re.compile(r'[`"]|:\s*\S|\bbecause\b')  # something follows the pleasantry or promise
# The right answer to these may well be a thank-you, a request or "I will".
_ASKS_FOR_WORDS = re.compile(
    r"\b(?:note|message|e-?mail|letter|reply|greeting|slogan|sentence|prompt|translate|choose|pick|decide)\b", re.I
)
_FILLER = {"sure", "ok", "okay", "please", "now", "next"}


def of_instruction(text: str, earlier: Sequence[str]) -> Lapse | None:
    label, body = _labelled(text)
    remarks = _beyond_courtesy(body)
    if label == "solution" or _all_open_with(_SERVICE, remarks):
        return Lapse.ROLE_FLIP
    if remarks == []:
        return Lapse.COURTESY
    return Lapse.REPETITION if _words(text) in map(_words, earlier) else None


def of_solution(text: str, instruction: str, earlier: Sequence[str]) -> Lapse | None:
    label, body = _labelled(text)
    remarks, words = None if _ASKS_FOR_WORDS.search(instruction) else _beyond_courtesy(body), _words(text)
    if words == _words(instruction):
        return Lapse.REPETITION
    if label == "instruction" or _all_open_with(_ORDER, remarks):
        return Lapse.ROLE_FLIP
    if remarks == []:
        return Lapse.COURTESY
    if _all_open_with(_PROMISE, remarks):
        return Lapse.EMPTY_PROMISE
    is_repeat = len(words) >= SHORTEST_REPEATED_SOLUTION_WORDS and words in map(_words, earlier)
    return Lapse.REPETITION if is_repeat else None


def _labelled(text: str) -> tuple[str, str]:
    found = _LABEL.match(text)
    return (found[1].lower(), text[found.end() :]) if found else ("", text)


def _beyond_courtesy(text: str) -> list[str] | None:
    """The sentences that are not pleasantries. None for a message that plainly holds more than remarks."""
    if len(text) > LONGEST_EMPTY_MESSAGE_CHARS or _CONTENT.search(text):
        return None
    sentences = (each.strip() for each in _SENTENCE_BREAK.split(text.lower().replace("\u2019", "'")))
    return [each for each in sentences if each and not all(map(_COURTESY.match, each.split(", ")))]


def _all_open_with(phrases: re.Pattern[str], remarks: list[str] | None) -> bool:
    return bool(remarks) and all(map(phrases.match, remarks or ()))


def _words(text: str) -> list[str]:
    """Numbers and operators count, or step 2 would repeat step 1, and mended code the broken."""
    return [word for word in re.findall(r"\w+|[-+*/<>=]", _labelled(text)[1].casefold()) if word not in _FILLER]
