"""The settings for previews. They are read without Django, so that `up` can refuse a bad one before it starts."""

import os
import re
from urllib.parse import urlsplit

from agents_runtime.core.errors import BadInput

_WILDCARD = re.compile(r"https?://\*(\.[a-z0-9-]{1,63}){2,}(:\d{1,5})?", re.ASCII)
# A domain that someone can own. Under a country, a short label such as the co of co.uk is taken for the registry's.
_SITE = re.compile(r"[^.]+(\.(?:ac|co|com|edu|gov|ne|net|or|org)\.[a-z]{2}|\.[^.]+)$")


def wildcard_url() -> str:
    """Such as https://*.example.net, or empty."""
    url = os.environ.get("AGENTSTORE_PREVIEW_URL", "").strip().lower().removesuffix("/")
    if not url:
        return ""
    if not _WILDCARD.fullmatch(url):
        raise BadInput(f"AGENTSTORE_PREVIEW_URL is {url!r}. Give a wildcard address, such as https://*.example.net.")
    if (site := _site(url)) == _site(os.environ.get("AGENTSTORE_URL", "")):
        raise BadInput(
            f"AGENTSTORE_PREVIEW_URL and AGENTSTORE_URL are both under {site}, so a delivered page could set cookies "
            "for the store. Give previews a domain of their own."
        )
    return url


def idle_s() -> int:
    seconds = os.environ.get("AGENTSTORE_PREVIEW_IDLE_S") or "600"
    if not re.fullmatch(r"[1-9]\d{0,3}", seconds, re.ASCII):
        raise BadInput("AGENTSTORE_PREVIEW_IDLE_S must be a whole number of seconds, from 1 to 9999.")
    return int(seconds)


def _site(url: str) -> str:
    found = _SITE.search(urlsplit(url).hostname or "")
    return found[0] if found else ""
