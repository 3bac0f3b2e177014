"""Orders short descriptions by the words that they share with a query. A rare word counts for more."""

import math
import re
from collections import Counter
from collections.abc import Mapping

STEM_CHARS = 5
MAX_QUERY_CHARS = 20_000


def ranked(query: str, descriptions: Mapping[str, str]) -> list[str]:
    """Every name, best first. Equals keep their order."""
    wanted = _stems(query[:MAX_QUERY_CHARS])
    shared = {name: _stems(f"{name} {text}") & wanted for name, text in descriptions.items()}
    holders = Counter(stem for stems in shared.values() for stem in stems)
    return sorted(shared, key=lambda name: -math.fsum(math.log(len(shared) / holders[stem]) for stem in shared[name]))


def _stems(text: str) -> set[str]:
    """Each ideograph is a word, since those scripts have no spaces."""
    words = re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]{3,}", text.casefold())
    return {word.removesuffix("s")[:STEM_CHARS] for word in words}
