"""Which memories come to mind first, and which say the same thing."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from agents_runtime.core.memory import MOST_IMPORTANCE, Note
from agents_runtime.memory.shelf import Stored
from agents_runtime.memory.words import indexed

RELEVANCE_WEIGHT = 4  # recency and importance have 1 each
HALF_LIFE = timedelta(days=14)
UNRELATED, SYNONYMOUS = 0.15, 0.75  # cosines
SAME_LESSON_SHARE, SAME_LESSON_COSINE = 0.8, 0.92
MAX_COMPARED = 10


@dataclass(frozen=True)
class Ranked:
    stored: Stored
    is_relevant: bool
    score: float


def rank(found: Sequence[Stored], wanted: frozenset[str], now: datetime) -> list[Ranked]:
    """The best first. Whatever is relevant at all comes before all that is not."""
    holders = Counter(word for each in found for word in each.shared)
    rarity = {word: math.log(1 + len(found) / max(holders[word], 1)) for word in wanted}
    whole = math.fsum(rarity.values())

    def ranked(each: Stored) -> Ranked:
        by_words = math.sqrt(math.fsum(rarity[word] for word in each.shared) / whole) if each.shared else 0
        by_meaning = min(max((each.similarity - UNRELATED) / (SYNONYMOUS - UNRELATED), 0), 1)
        relevance = 1 - (1 - by_words) * (1 - by_meaning)
        recency = 0.5 ** max((now - each.used_at) / HALF_LIFE, 0)
        score = RELEVANCE_WEIGHT * relevance + recency + each.note.importance / MOST_IMPORTANCE
        return Ranked(each, relevance > 0, score)

    return sorted(map(ranked, found), key=lambda each: (each.is_relevant, each.score, each.stored.id), reverse=True)


def duplicates(note: Note, others: Sequence[Stored]) -> list[Stored]:
    """`others` were scanned with the note's own keywords and meaning."""
    rivals = [each for each in others if each.note.kind == note.kind and not each.note.name]
    rivals.sort(key=lambda each: (each.note.text == note.text, len(each.shared), each.similarity), reverse=True)
    return [each for each in rivals[:MAX_COMPARED] if _says_the_same(note, each)]


def _says_the_same(note: Note, other: Stored) -> bool:
    """Only a lesson may be reworded: one other word makes another fact, and one other space another program."""
    if note.kind == "skill":
        return other.note.text == note.text
    if _bare(other.note.text) == _bare(note.text):
        return True
    ours, theirs = indexed(note.text), indexed(other.note.text)
    if note.kind != "lesson" or any(word.isdigit() for word in ours ^ theirs):
        return False
    return other.similarity >= SAME_LESSON_COSINE or len(ours & theirs) > SAME_LESSON_SHARE * len(ours | theirs)


def _bare(text: str) -> list[str]:
    return [word.rstrip(".,;!") for word in text.casefold().split()]
