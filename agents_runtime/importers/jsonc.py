"""JSON with comments. Without them it is YAML, trailing commas included, and is read within the same limits."""

import re

# Each alternative also ends at the end of the text, so that an unclosed one is not searched for again and again.
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\r\n]|\\.)*+"?|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)')


def without_comments(text: str) -> str:
    """Every line keeps its number. Text that is not JSON comes back as it is."""
    if not text.lstrip().startswith(("{", "//", "/*")):
        return text
    bare = _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else _line_ends(found[0]), text)
    return bare.replace("\t", " ") if bare.lstrip().startswith("{") else text


def _line_ends(comment: str) -> str:
    return "\n" * comment.count("\n") or " "
