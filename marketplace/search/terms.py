"""Cuts listings and queries into the same words."""

import unicodedata
from collections.abc import Iterable

import regex
from django.db import connection

from agents_runtime.memory.words import MAX_WORD_CHARS, words

MAX_QUERY_WORDS = 32
OTHER_LANGUAGE_SHARE = 0.75

_HAN = regex.compile(r"\p{Han}")
_ADDRESS = regex.compile(r"https?://[!-~]+")
# How people ask, as against what they ask for. PostgreSQL knows the commoner English ones.
_ASKING = regex.compile(
    r"(?i)\b(please|want|needs?|would|could|like|help|something|anything|cannot|know|get|give|make)\b"
    r"|帮我|帮忙|我想要?|我要|需要|一个|一下|一份|怎么办?|如何|什么|没有|可以|[我的了吗呢]"
)


def of_listing(text: str) -> list[str]:
    """Each once, in order. One Chinese character can be a whole word, and so a whole query."""
    text = _ADDRESS.sub(" ", text)
    return _each_once([*words(text), *_HAN.findall(unicodedata.normalize("NFKC", text))])


def of_query(text: str) -> dict[str, str]:
    """The stem of each word that tells something."""
    asked = _each_once(words(_ASKING.sub(" ", text)) or words(text))
    return dict(list(stems(asked).items())[:MAX_QUERY_WORDS]) if asked else {}


def stems(of: Iterable[str]) -> dict[str, str]:
    """By word, in order, from PostgreSQL's English stemmer. Words such as "the" are left out."""
    with connection.cursor() as cursor:
        # As one text, which is much quicker to send than a list. No word has a space.
        cursor.execute(
            "SELECT w, (ts_lexize('english_stem', w))[1] FROM unnest(string_to_array(%s, ' ')) w",
            [" ".join(of)],
        )
        return {word: stem for word, stem in cursor.fetchall() if stem}


def is_chinese(text: str) -> bool:
    return bool(_HAN.search(text))


def language_share(asked: str, found: str) -> float:
    """Of two teams that match alike, the buyer wants the one that they can read."""
    return 1 if is_chinese(asked) == is_chinese(found) else OTHER_LANGUAGE_SHARE


def _each_once(found: list[str]) -> list[str]:
    return list(dict.fromkeys(word[:MAX_WORD_CHARS] for word in found))
