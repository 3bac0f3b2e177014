"""Acceptance checks that can be seen, without running them, to fail every delivery."""

import itertools
import re

from agents_runtime.core.text import clip
from agents_runtime.verify.acceptance import Acceptance
from agents_runtime.verify.matching import matches

SHOWN_CHARS = 80

_ALWAYS_FAILS = re.compile(r"((/usr)?/bin/)?false|! (true|:)|exit 0*[1-9]\d?")


def why(checks: Acceptance) -> str:
    """Empty if nothing shows. No reading finds them all, so a buyer's failed guarantees are limited too."""
    scripts = [script.strip().removesuffix(";") for script in (*checks.commands, *(row.run for row in checks.rows))]
    for script in scripts:
        if _ALWAYS_FAILS.fullmatch(script):
            return f"`{script}` always fails."
        if f"! {script}" in scripts and not re.search(r"[;&|\n]", script):
            return f"`{clip(script, SHOWN_CHARS)}` cannot both pass and fail."
    for one, other in itertools.permutations(checks.rows, 2):
        is_same_question = (one.run.strip(), one.stdin) == (other.run.strip(), other.stdin)
        if is_same_question and one.exact and not matches(one.expect, other.expect, exact=other.exact):
            run, first, second = (clip(text, SHOWN_CHARS) for text in (one.run, one.expect, other.expect))
            return f"`{run}` cannot print exactly {first!r} and also {second!r}."
    return ""
