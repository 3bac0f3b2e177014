"""Ranks listings for a query. The caller says which the reader may see, and no other affects the answer."""

from dataclasses import dataclass

from agents_runtime.core.text import printable
from marketplace.search import keywords, meanings, terms
from marketplace.search.scope import Scope

MAX_READ_CHARS = 2_000
ENOUGH_BY_WORDS, ENOUGH_BY_WORDS_OF_A_JOB = 0.22, 0.12
SHARE_OF_THE_BEST = 0.5
PLENTY = 200  # with fewer good matches, a mere mention of every word is worth showing too


@dataclass(frozen=True)
class Found:
    scores: dict[int, float]  # by listing; the higher, the better
    corrected: dict[str, str]  # by the word as it was typed


def find(text: str, *, among: Scope, is_job: bool = False) -> Found:
    """A job is told in sentences, in which a short word that no listing has is seldom a typo."""
    text = printable(text[:MAX_READ_CHARS])
    if not (words := terms.of_query(text)):
        return Found({}, {})
    pending = meanings.begin(text)
    matches = keywords.matches(words, among=among, correct_from_chars=7 if is_job else 3)
    is_readable = pending and 2 * len(pending.gibberish(matches.unknown)) <= len(words)
    nearest = pending.nearest(among=among) if pending and is_readable else {}

    enough = ENOUGH_BY_WORDS_OF_A_JOB if is_job else ENOUGH_BY_WORDS
    scores = {pk: score for pk, score in matches.scores.items() if score >= enough or pk in matches.whole}
    for pk, near in nearest.items():
        if pk in scores or near.is_enough:
            scores[pk] = matches.scores.get(pk, 0) + near.score
    least = SHARE_OF_THE_BEST * max(scores.values(), default=0)
    good = {pk: score for pk, score in scores.items() if score >= least}
    if len(good) < PLENTY:
        good |= {pk: scores[pk] for pk in matches.whole}
    return Found(good, matches.corrected)
