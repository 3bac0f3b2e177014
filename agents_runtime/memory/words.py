"""The keywords of a text. Both stores index these, so a query matches the same memories in each."""

import itertools
import unicodedata

import regex

MAX_WORD_CHARS = 40
MAX_KEYWORDS = 200

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_WORD = regex.compile(rf"(?V1)(?P<unspaced>{_UNSPACED}+)|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_Y_ENDING = regex.compile(r"(?<=[a-z]{2})ie[sd]$")
_ENDING = regex.compile(r"(?<=[a-z]{3})(ing|ed|es|e|(?<!s)s)$")
_DOUBLED = regex.compile(r"(?<=[a-z]{2})([a-z])\1$")
_FILLERS = frozenset(
    regex.findall(
        r"\w+",
        "a an and are as at be been but by did do does for from had has have how i if in into is it its of on or s "
        "so that the their them then there they this to was we were what when which who will with you your",
    )
)


def words(text: str) -> list[str]:
    """In order, without case or Latin accents. A script that has no spaces gives each pair of characters."""
    plain = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))
    found: list[str] = []
    for match in _WORD.finditer(plain):
        if match["unspaced"] and len(match[0]) > 1:
            found.extend(map("".join, itertools.pairwise(match[0])))
        else:
            found.append(match[0])
    return found


def keywords(text: str) -> frozenset[str]:
    """What a query looks for."""
    return frozenset(_stems(text)[:MAX_KEYWORDS])


def indexed(text: str) -> frozenset[str]:
    """What a memory is found by. One Chinese character can be a whole word, and so a whole query."""
    return frozenset([*_stems(text), *regex.findall(r"\p{Han}", unicodedata.normalize("NFKC", text))])


def _stems(text: str) -> list[str]:
    """Each once, without English filler words or endings."""
    telling = (word[:MAX_WORD_CHARS] for word in words(text) if word not in _FILLERS)
    return list(dict.fromkeys(map(_stem, telling)))


def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _Y_ENDING.sub("y", word)))
