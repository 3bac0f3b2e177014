import os

from agents_runtime.core.errors import BadInput


def whole(setting: str, *, default: int, least: int = 1) -> int:
    text = os.environ.get(setting, "").strip() or str(default)
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) >= least):
        raise BadInput(f"{setting} must be a whole number, {least} or more.")
    return int(text)


def optional(setting: str, *, least: int = 1) -> int | None:
    return whole(setting, default=least, least=least) if os.environ.get(setting, "").strip() else None
