"""A step's key is its place in one run, such as `code[2]/write@3/fix`: items in brackets, and rounds after `@`."""

import re


def position_of(key: str) -> str:
    """The key without its rounds, so the same when work is done again."""
    return re.sub(r"@\d+", "", key)


def is_within(key: str, outer: str) -> bool:
    return key == outer or (key.startswith(outer) and key[len(outer)] in "/[@")
