"""What a word that no listing has was probably meant to be."""

import difflib
import string
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Q, QuerySet

from marketplace.search import terms
from marketplace.search.models import Posting

MAX_CORRECTED = 4
MAX_WORD_CHARS = 20
PREFIX_CHARS = 4
ONE_SLIP_FROM_CHARS, TWO_SLIPS_FROM_CHARS = 4, 7  # a shorter word is too near to too many others
TWO_SLIPS_LIKENESS = 0.8


def corrections(unknown: Sequence[str], *, among: QuerySet[Any], shortest: int) -> dict[str, tuple[str, str]]:
    """By typed word, a word and its stem. They come only from `among`, so they tell nothing of any other listing."""
    typed = [word for word in unknown if word.isascii() and word.isalpha() and shortest <= len(word) <= MAX_WORD_CHARS]
    slips = {word: _slips(word) for word in typed[:MAX_CORRECTED]}
    if not slips:
        return {}
    stems = terms.stems(set().union(*slips.values()))
    near = Q(stem__in=set(stems.values()))
    for word in slips:
        near |= Q(stem__startswith=word[:PREFIX_CHARS])
    rows = Posting.objects.filter(near, listing__in=among).values_list("word", "stem").annotate(uses=Count("*"))
    known = {word: stem for word, stem, _ in rows.order_by("-uses", "word")}
    meant = {word: _meant(word, slips[word], stems, known) for word in slips}
    return {word: (better, known[better]) for word, better in meant.items() if better}


def _meant(typed: str, slips: set[str], stems: dict[str, str], known: dict[str, str]) -> str | None:
    """`known` has the commonest first."""
    slipped_stems = {stem for slip in slips if len(stem := stems.get(slip, "")) >= ONE_SLIP_FROM_CHARS}
    likely = (
        [word for word in known if word in slips]
        or [word for word in known if word.startswith(typed)]
        or [word for word, stem in known.items() if stem in slipped_stems]
    )
    if not likely and len(typed) >= TWO_SLIPS_FROM_CHARS:
        likely = difflib.get_close_matches(typed, known, n=1, cutoff=TWO_SLIPS_LIKENESS)
    return likely[0] if likely else None


def _slips(word: str) -> set[str]:
    """One letter dropped, added, changed or swapped with the next. People seldom mistake the first."""
    if len(word) < ONE_SLIP_FROM_CHARS:
        return set()
    found = {word[1] + word[0] + word[2:]}
    for cut in range(1, len(word) + 1):
        head, tail = word[:cut], word[cut:]
        found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        found |= {head + letter + rest for letter in string.ascii_lowercase for rest in (tail, tail[1:])}
    return found - {word}
