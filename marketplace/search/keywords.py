"""Scores listings by the words that they share with a query."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from marketplace.search import spelling, synonyms, terms
from marketplace.search.models import Posting
from marketplace.search.scope import IN_SCOPE, Scope

CORRECTED_SHARE, SYNONYM_SHARE = 0.8, 0.6  # of what the word itself would count for
UNKNOWN_SHARE = 0.5  # of the rarest word's weight
TELLING_WORDS = 4  # nobody's listing has all the words of a long description

_TOTAL = f"SELECT count(*) FROM search_document WHERE {IN_SCOPE}"
_PLACES = f"""
    SELECT stem, place, array_agg(listing_id) FROM search_posting
    WHERE stem = ANY(%(stems)s) AND {IN_SCOPE} GROUP BY stem, place
"""

Places = list[tuple[float, list[int]]]  # what a stem counts for, and in which listings


@dataclass(frozen=True)
class Matches:
    scores: dict[int, float]  # 1 for a title with every word
    whole: set[int]  # those that have every word, or one that stands for it
    corrected: dict[str, str]
    unknown: list[str]  # as typed, whether corrected or not


def matches(stems: dict[str, str], *, among: Scope, correct_from_chars: int) -> Matches:
    places = _places({each for stem in stems.values() for each in (stem, *synonyms.of(stem))}, among)
    unknown = [word for word, stem in stems.items() if stem not in places and not synonyms.of(stem)]
    meant = spelling.corrections(unknown, among=among, shortest=correct_from_chars)
    places |= _places({stem for _, stem in meant.values()} - places.keys(), among)

    holders: dict[str, dict[int, float]] = {}
    for word, stem in stems.items():
        shares = {stem: 1.0} | {each: SYNONYM_SHARE * terms.language_share(word, each) for each in synonyms.of(stem)}
        holders[word] = _holders({meant[word][1]: CORRECTED_SHARE} if word in meant else shares, places)
    counted = _without_seams(holders)
    return Matches(
        scores=_scores(counted, total=among.rows(_TOTAL)[0][0]) if any(counted) else {},
        whole=_in_all(counted),
        corrected={word: better for word, (better, _) in meant.items()},
        unknown=unknown,
    )


def _places(stems: Collection[str], among: Scope) -> dict[str, Places]:
    found = defaultdict(list)
    for stem, place, listings in among.rows(_PLACES, stems=list(stems)) if stems else ():
        found[stem].append((place / Posting.Place.TITLE, listings))
    return dict(found)


def _holders(shares: dict[str, float], places: dict[str, Places]) -> dict[int, float]:
    """What the best of these stems counts for in each listing."""
    worth = [(share * place, listings) for stem, share in shares.items() for place, listings in places.get(stem, [])]
    found: dict[int, float] = {}
    for value, listings in sorted(worth, key=lambda each: each[0]):
        found |= dict.fromkeys(listings, value)
    return found


def _without_seams(holders: dict[str, dict[int, float]]) -> list[dict[int, float]]:
    """Chinese is cut into every pair of characters, and a pair that straddles two words is no word that is missing."""
    found = {
        character for word, listings in holders.items() if listings and terms.is_chinese(word) for character in word
    }
    return [listings for word, listings in holders.items() if listings or found.isdisjoint(word)]


def _scores(holders: list[dict[int, float]], *, total: int) -> dict[int, float]:
    weights = [math.log(1 + total / len(each)) if each else UNKNOWN_SHARE * math.log(1 + total) for each in holders]
    full = sum(sorted(weights)[-TELLING_WORDS:]) or 1
    scores: dict[int, float] = {}
    for listings, weight in zip(holders, weights, strict=True):
        share, so_far = weight / full, scores.get
        scores |= {listing: so_far(listing, 0) + value * share for listing, value in listings.items()}
    return scores


def _in_all(holders: list[dict[int, float]]) -> set[int]:
    found = set(min(holders, key=len, default=()))
    for listings in holders:
        found = listings.keys() & found
    return found
