"""Chooses the agent for a task that names none."""

import functools
import re
from collections import Counter
from collections.abc import Mapping

STEM_CHARS = 4
MAX_READ_CHARS = 4_000
NAME_WEIGHT = 3  # a word in a name or a title says more than one in a description
ORDER_WEIGHT = 3

_FILLERS = {"task", "agen", "your", "that", "with", "this", "from", "will", "have", "make", "sure", "only", "must"}
# What is done, and who does it: research and analyst, code and engineer, review and quality.
_SAME_TRADE = {"rese": "anal", "code": "engi", "deve": "engi", "revi": "qual", "draf": "writ", "auth": "writ"}


def likeliest(name: str, text: str, agents: Mapping[str, tuple[str, str]], *, in_step: str | None) -> str:
    """Each agent has a name and a description. `in_step` is the one in the task's place, if the lists pair up."""
    task = dict.fromkeys(_stems(text), 1) | dict.fromkeys(_stems(name), NAME_WEIGHT)
    fit = dict.fromkeys(agents, 1.0)
    for part, weight in enumerate((NAME_WEIGHT, 1 / NAME_WEIGHT)):
        shared = {key: sorted(_stems(about[part]) & task.keys()) for key, about in agents.items()}
        holders = Counter(stem for stems in shared.values() for stem in stems)
        for key, stems in shared.items():
            fit[key] += sum(weight * task[stem] / holders[stem] for stem in stems)
    return max(fit, key=lambda key: fit[key] * (ORDER_WEIGHT if key == in_step else 1))


@functools.lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    """Each ideograph is a word, since those scripts have no spaces."""
    words = re.findall(r"[\u3040-\u9fff]|[^\W_\d\u3040-\u9fff]{4,}", text[:MAX_READ_CHARS].casefold())
    return frozenset(_SAME_TRADE.get(word[:STEM_CHARS], word[:STEM_CHARS]) for word in words) - _FILLERS
