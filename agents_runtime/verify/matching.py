"""Whether a program's output is what a row expects."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_LETTER = r"[^\W\u2e80-\ua4cf]"  # Chinese and Japanese put no spaces between words


def matches(output: str, expected: str, *, exact: bool) -> bool:
    output = _COLOUR.sub("", output)
    if exact:
        return _trimmed(output) == _trimmed(expected)
    expected = " ".join(expected.split())
    return bool(re.search(_not_after(expected) + re.escape(expected) + _not_before(expected), " ".join(output.split())))


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


def _not_after(expected: str) -> str:
    guard = f"(?<!{_LETTER})(?<!{_LETTER}-)" if re.match(rf"{_LETTER}|[-.]\d", expected) else ""
    if expected[0].isdigit():
        guard += r"(?<![-\u2212])(?<!\d\.)(?<!^\.)(?<![ -]\.)"
    return guard + (r"(?<!\d,)" if re.match(r"\d{3}(?!\d)", expected) else "")


def _not_before(expected: str) -> str:
    guard = f"(?!-?{_LETTER})" if re.match(_LETTER, expected[-1]) else ""
    return guard + (r"(?!\.\d|,\d{3}(?!\d))" if expected[-1].isdigit() else "")
