"""Templates of shell commands. Values travel beside the script, so no mistake in quoting can make one part of it."""

import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from agents_runtime.language.rendering import Template

_SLOT = re.compile(r"\x00(\d+)\x00")
_QUOTING = re.compile(r"""\\.|(?<!\S)#[^\n]*|'[^']*'|"(?:[^"\\]|\\.)*+"|\x00\d+\x00""", re.DOTALL)
_REFERENCES = {"'": "'\"${{_values[{}]}}\"'", '"': "${{_values[{}]}}"}
_BARE_REFERENCE = '"${{_values[{}]}}"'


class CommandTemplate(Template):
    def render_command(self, values: Mapping[str, Any]) -> tuple[tuple[str, ...], str]:
        """Returns a command to run, and its wording for people."""
        texts: list[str] = []

        def as_slot(text: str) -> str:
            texts.append(text.replace("\x00", ""))
            return f"\x00{len(texts) - 1}\x00"

        slotted = self._render(values, as_slot)
        script = _fill(slotted, lambda quote, at: _REFERENCES.get(quote, _BARE_REFERENCE).format(at))
        wording = _fill(slotted, lambda quote, at: texts[at] if quote in _REFERENCES else shlex.quote(texts[at]))
        return ("bash", "-c", f'_values=("$@"); set --; {script}', "bash", *texts), wording


def _fill(slotted: str, spell: Callable[[str, int], str]) -> str:
    """Spells each slot to suit the quotes that it stands in."""
    return _QUOTING.sub(lambda part: _SLOT.sub(lambda slot: spell(part[0][0], int(slot[1])), part[0]), slotted)
