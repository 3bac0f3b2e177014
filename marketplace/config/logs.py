"""The log of every process: one JSON object a line, with the run's id and without secrets."""

import json
import logging
import os
import re
from datetime import UTC, datetime
from typing import Any

from agents_runtime.core.current import RUN_ID
from agents_runtime.core.errors import BadInput
from agents_runtime.tools.scrubbing import MARK, MIN_SECRET_CHARS

_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
_FORMATS = ("json", "plain")
_SECRET_SETTING = re.compile(r"(AGENTSTORE|STRIPE)_\w*(KEY|SECRET|TOKEN|PASSWORD)\w*")
_RUN_IN_TEXT = re.compile(r"(?:[Rr]uns?[ /:])([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
# Each keeps what it has before the secret, so that a reader can tell what was there.
_SECRETS = re.compile(
    r"(\bast_|\bhook_|\bwhsec_|\b[sr]k_(?:live|test)_|\bBearer )[\w+/=.~-]{16,}"
    r"|(/(?:shared|invitations|hooks|confirm-email|reset/key|account/address)/)[^\s/?\"']{16,}"
    r"|(://[^\s:/@]{0,100}:)[^\s@/]{1,200}(?=@)"
)


def configuration() -> dict[str, Any]:
    """The level is for the store's own lines. A library's detail can quote requests, so it stays at warnings."""
    level, is_json = (
        _choice("AGENTSTORE_LOG_LEVEL", _LEVELS, "INFO"),
        _choice("AGENTSTORE_LOG_FORMAT", _FORMATS, "json") == "json",
    )
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"lines": {"()": Lines, "is_json": is_json}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "ERROR" else "WARNING"},
        "loggers": {
            **{name: {"level": level} for name in ("marketplace", "agents_runtime")},
            # However it is started. Its access log would hold the addresses that are secrets.
            **{f"uvicorn{part}": {"level": "WARNING", "propagate": True} for part in ("", ".error", ".access")},
        },
    }


class Lines(logging.Formatter):
    def __init__(self, *, is_json: bool) -> None:
        super().__init__()
        self._is_json = is_json

    def format(self, record: logging.LogRecord) -> str:
        message = scrubbed(record.getMessage())
        named = _RUN_IN_TEXT.search(message)
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "run_id": RUN_ID.get() or (named and named[1]),
            "message": message,
            "exception": record.exc_info and scrubbed(self.formatException(record.exc_info)),
        }
        if self._is_json:
            return json.dumps({name: value for name, value in line.items() if value})
        return " ".join(str(value) for value in line.values() if value)


def scrubbed(text: str) -> str:
    """A net under the rule that no secret is logged: those in the settings, and whatever looks like one of ours."""
    mark = MARK.decode()
    for name, value in os.environ.items():
        if _SECRET_SETTING.fullmatch(name):
            for secret in value.replace(",", " ").split():
                text = text.replace(secret, mark) if len(secret) >= MIN_SECRET_CHARS else text
    return _SECRETS.sub(lambda found: f"{found[found.lastindex or 0]}{mark}", text)


def _choice(setting: str, choices: tuple[str, ...], default: str) -> str:
    given = os.environ.get(setting, "").strip() or default
    if (chosen := next((each for each in choices if each.lower() == given.lower()), None)) is None:
        raise BadInput(f"{setting} must be one of: {', '.join(choices)}.")
    return chosen
