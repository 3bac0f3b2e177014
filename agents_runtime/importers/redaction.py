"""Keeps the keys in a source out of all that an import prints, even where one was pasted into a prompt."""

import re
from typing import Any

from agents_runtime.core.errors import BadInput

MAX_SECRETS = 200
REMOVED = "[removed]"

_SECRET_NAME = re.compile(r"(key|token|secret|password|authorization)$", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"(?:Bearer )?([^\s${}]{8,})")
_KNOWN_SHAPES = re.compile(
    r"(?<![A-Za-z0-9])(?:sk-|sk_live_|gsk_|xai-|hf_|ghp_|github_pat_|xox[bp]-|AIza|AKIA)(?=[\w-]{0,60}\d)[\w-]{16,}",
    re.ASCII,
)


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


class Redactor:
    def __init__(self) -> None:
        self._secrets: list[str] = []
        self.has_removed = False

    def learn(self, value: Any) -> None:
        for name, each in value.items() if isinstance(value, dict) else ():
            found = isinstance(each, str) and names_a_secret(name) and _SECRET_VALUE.fullmatch(each)
            # A plain word, as in `api_key: placeholder` or `output_key: summary`, is no secret.
            if found and not re.fullmatch(r"[a-z_]{1,15}", found[1]) and found[1] not in self._secrets:
                self._secrets.append(found[1])
                if len(self._secrets) > MAX_SECRETS:
                    raise BadInput(f"The files hold more than {MAX_SECRETS} keys and passwords. Remove them.")
        for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            self.learn(each)

    def __call__(self, text: str) -> str:
        clean = text
        for secret in self._secrets:
            clean = clean.replace(secret, REMOVED)
        clean = _KNOWN_SHAPES.sub(REMOVED, clean)
        self.has_removed |= clean != text
        return clean
