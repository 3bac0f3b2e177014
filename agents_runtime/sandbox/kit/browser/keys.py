"""Keys as a US keyboard reports them, with the old `keyCode` that many games still read."""

import re
from dataclasses import dataclass, replace

_CODES = (
    {"Backspace": 8, "Tab": 9, "Enter": 13, "Shift": 16, "Control": 17, "Alt": 18, "Escape": 27, "Delete": 46}
    | {"PageUp": 33, "PageDown": 34, "End": 35, "Home": 36}
    | {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
    | {f"F{number}": 111 + number for number in range(1, 13)}
)
_SPELLINGS = (
    {name.lower(): name for name in _CODES}
    | {side.lower() + arrow: f"Arrow{side}" for side in ("Left", "Up", "Right", "Down") for arrow in ("", "arrow")}
    | {"return": "Enter", "esc": "Escape", "del": "Delete", "space": " ", "spacebar": " "}
)
_MODIFIERS = {"alt": 1, "control": 2, "ctrl": 2, "meta": 4, "shift": 8}


@dataclass(frozen=True)
class Key:
    key: str
    code: str
    number: int
    text: str = ""  # what it types
    modifiers: int = 0


def named(name: str) -> Key | None:
    """Reads `a`, `ArrowLeft`, `left arrow` or `Control+z`."""
    if len(name) == 1:
        return typing(name)
    held, _, rest = name.partition("+")
    if modifier := _MODIFIERS.get(held.strip().lower()) if rest else None:
        key = named(rest.strip()) if rest.count("+") < len(_MODIFIERS) else None
        text = key.text.upper() if key and modifier == _MODIFIERS["shift"] else ""
        return key and replace(key, text=text, modifiers=key.modifiers | modifier)
    spelled = _SPELLINGS.get(re.sub(r"[\s_-]", "", name.lower()))
    if spelled is None:
        return None
    return typing(" ") if spelled == " " else Key(spelled, spelled, _CODES[spelled], "\r" if spelled == "Enter" else "")


def typing(character: str) -> Key:
    if character == "\n":
        return Key("Enter", "Enter", _CODES["Enter"], "\r")
    if character == " ":
        return Key(" ", "Space", ord(" "), " ")
    if character.isascii() and character.isalnum():
        code = f"Digit{character}" if character.isdigit() else f"Key{character.upper()}"
        return Key(character, code, ord(character.upper()), character)
    return Key(character, "", 0, character)
