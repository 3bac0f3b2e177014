"""Finds which of a few names a model meant."""

import re
import unicodedata
from collections.abc import Mapping

from agents_runtime.language.replies import Unusable


def meant(reply: str, labels: Mapping[str, str]) -> str:
    """`labels` maps each name to its title, and either may be used. Raises Unusable if not exactly one is."""
    if reply in labels:
        return reply
    for simplified in (_unwrapped, _plain):  # the first tells `C++` from `C#`
        wanted = simplified(reply)
        found = [name for name, title in labels.items() if wanted in (simplified(name), simplified(title))]
        if wanted and len(found) == 1:
            return found[0]
    raise Unusable(f"Give exactly one of these: {', '.join(labels)}.")


def _unwrapped(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(" []\"'`*.")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _unwrapped(text)))
