"""Where AgentStore keeps things on this machine."""

import os
from pathlib import Path


def home() -> Path:
    """Data that must be kept: the database, delivered files, the operator's settings."""
    return _folder("AGENTSTORE_HOME", "XDG_DATA_HOME", ".local/share")


def cache() -> Path:
    """Programs and model weights, which can be fetched again."""
    return _folder("AGENTSTORE_CACHE", "XDG_CACHE_HOME", ".cache")


def _folder(setting: str, xdg_setting: str, below_home: str) -> Path:
    if chosen := os.environ.get(setting):
        return Path(chosen).expanduser().resolve()
    return Path(os.environ.get(xdg_setting) or Path.home() / below_home) / "agentstore"
