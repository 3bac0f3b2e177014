"""Native tool calls. One comes back as the text that a model without them would write, so the journal is the same."""

import json
import re
from collections.abc import Callable, Sequence

from agents_runtime.core.model import Fault, Function, ProviderError

MAX_ARGUMENT_CHARS = 1_000_000


def by_wire_name(functions: Sequence[Function]) -> dict[str, Function]:
    """The APIs allow only some characters in a name."""
    named: dict[str, Function] = {}
    for number, function in enumerate(functions):
        name = re.sub(r"[^A-Za-z0-9_-]", "_", function.name)[:56]
        while name in named:
            name = f"{name[:56]}_{(number := number + 1)}"
        named[name] = function
    return named


class FirstCall:
    """Gathers a call from its pieces. Any after it in the reply were made without its result, and are dropped."""

    def __init__(self, functions: Sequence[Function]) -> None:
        self._functions = by_wire_name(functions)
        self._index: object = None
        self._name = ""
        self._arguments = ""
        self._is_whole = False

    def add(self, index: object, name: str | None, arguments: str | None) -> None:
        if name and not self._name:
            self._index, self._name = index, str(name)
        elif name and self._arguments:  # some servers give every call the same index
            self._is_whole = True
        if index == self._index and not self._is_whole:
            self._arguments += arguments or ""
        if len(self._arguments) > MAX_ARGUMENT_CHARS:
            raise ProviderError(Fault.PERMANENT, f"a tool call ran past {MAX_ARGUMENT_CHARS:,} characters")

    def write(self, on_text: Callable[[str], None]) -> None:
        if self._name:
            name = self._functions[self._name].name if self._name in self._functions else self._name
            try:
                arguments = json.loads(self._arguments or "{}")
            except (ValueError, RecursionError):
                arguments = self._arguments  # whoever reads it may yet make sense of it
            on_text("\n" + json.dumps({"tool": name, "arguments": arguments}, ensure_ascii=False))
