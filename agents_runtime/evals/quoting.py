"""Sets a text off in a judge's prompt, so that no part of it can pass for the prompt's own words."""

import re
import unicodedata

from agents_runtime.core.text import printable
from agents_runtime.template.inputs import MAX_TEXT_CHARS

MAX_QUOTED_CHARS = MAX_TEXT_CHARS

# A server may read `<|im_end|>`, `</s>` or `[INST]` as the end of a turn, wherever it stands.
_OPENS_A_CONTROL_TOKEN = re.compile(r"<(?=[^\s\d=])|\[(?=/?[A-Za-z_]+\])")


def quoted(text: str) -> str:
    """Every line begins with `>`, so the quotation has no end mark to forge. What a person cannot see is left out."""
    seen = "".join(each for each in text if unicodedata.category(each) != "Cf")
    lines = (_OPENS_A_CONTROL_TOKEN.sub(r"\g<0> ", printable(line)) for line in seen.strip().splitlines())
    return "\n".join(f"> {line}".rstrip() for line in lines)
