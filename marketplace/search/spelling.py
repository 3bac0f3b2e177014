"""What a word that no listing has was probably meant to be."""

import difflib
import string
from collections.abc import Sequence

from django.db import connection

from marketplace.search.scope import IN_SCOPE, Scope

MAX_CORRECTED = 4
MAX_WORD_CHARS = 20
PREFIX_CHARS = 4
ONE_SLIP_FROM_CHARS, TWO_SLIPS_FROM_CHARS = 4, 7  # a shorter word is too near to too many others
TWO_SLIPS_LIKENESS = 0.8
MAX_STEMS_PER_PREFIX = 300

# Each probes the index once for a candidate. Given a list of a thousand, the planner would read the whole table.
_INDEXED_SLIPS = """
    SELECT slip, indexed.stem FROM unnest(string_to_array(%s, ' ')) slip, LATERAL (
        SELECT stem FROM search_posting WHERE stem = (ts_lexize('english_stem', slip))[1] ORDER BY stem LIMIT 1
    ) indexed
"""
_INDEXED_BY_PREFIX = """
    SELECT stem FROM unnest(%s::text[]) prefix, LATERAL (
        SELECT DISTINCT stem FROM search_posting WHERE stem >= prefix AND stem < prefix || '~' ORDER BY stem LIMIT %s
    ) indexed
"""
_COMMONEST_FIRST = f"""
    SELECT word, stem FROM search_posting WHERE stem = ANY(%(stems)s::text[]) AND {IN_SCOPE}
    GROUP BY word, stem ORDER BY count(*) DESC, word
"""


def corrections(unknown: Sequence[str], *, among: Scope, shortest: int) -> dict[str, tuple[str, str]]:
    """By typed word, a word and its stem. They come only from `among`, so they tell nothing of any other listing."""
    typed = [word for word in unknown if word.isascii() and word.isalpha() and shortest <= len(word) <= MAX_WORD_CHARS]
    slips = {word: _slips(word) for word in typed[:MAX_CORRECTED]}
    if not slips:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(_INDEXED_SLIPS, [" ".join(set().union(*slips.values()))])
        stems = dict(cursor.fetchall())
        cursor.execute(_INDEXED_BY_PREFIX, [[word[:PREFIX_CHARS] for word in slips], MAX_STEMS_PER_PREFIX])
        near = {*stems.values(), *(stem for (stem,) in cursor.fetchall())}
    known = dict(among.rows(_COMMONEST_FIRST, stems=list(near)))
    meant = {word: _meant(word, slips[word], stems, known) for word in slips}
    return {word: (better, known[better]) for word, better in meant.items() if better}


def _meant(typed: str, slips: set[str], stems: dict[str, str], known: dict[str, str]) -> str | None:
    """`known` has the commonest first."""
    slipped_stems = {stem for slip in slips if len(stem := stems.get(slip, "")) >= ONE_SLIP_FROM_CHARS}
    likely = (
        # A letter is more often left out or swapped than wrong.
        sorted((word for word in known if word in slips), key=lambda word: not set(typed) <= set(word))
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
