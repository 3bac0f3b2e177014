"""Finds which of a few names a model meant."""

import re
import unicodedata
from collections.abc import Mapping

from agents_runtime.language.replies import Unusable


def meant(reply: str, labels: Mapping[str, str]) -> str:
    """`labels` maps each name to its title, and either may be used. Raises Unusable if not exactly one is."""
    if reply in labels:
        return reply
    found = [name for name, title in labels.items() if _plain(reply) in (_plain(name), _plain(title))]
    if len(found) != 1 or not _plain(reply):
        raise Unusable(f"Give exactly one of these: {', '.join(labels)}.")
    return found[0]


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))
