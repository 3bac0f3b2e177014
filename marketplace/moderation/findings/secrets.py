"""Keys and passwords left in a text. Only detect-secrets' patterns are used, so nothing is ever sent to be verified."""

import functools
import importlib
import re
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from marketplace.accounts.tokens import PREFIX
from marketplace.moderation.findings.finding import Finding, Severity, lines_of

MAX_CPU_S = 2.0
# Some patterns take cubic time, so a long line is read through overlapping windows.
WINDOW_CHARS, OVERLAP_CHARS = 400, 200
MIN_SECRET_CHARS = 8

_VENDORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector",
    "openai": "OpenAIDetector",
    "private_key": "PrivateKeyDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
# Those that detect-secrets lacks: this store's tokens, and most model providers' keys.
_OTHER_KEYS = re.compile(rf"(?<![\w-])(?:{PREFIX}|sk-|hf_|gsk_|AIza|github_pat_)[\w-]{{30,}}", re.ASCII)
_STAND_IN = re.compile(r"example|your|xxx|change.?me|placeholder|[\s(){}\[\]<>$]", re.IGNORECASE)


@dataclass(frozen=True)
class _Detector:
    name: str
    severity: Severity
    search: Callable[[str], Iterable[str]]


def find(text: str) -> Iterator[Finding]:
    """At most one for a line."""
    detectors = _detectors()
    deadline = time.thread_time() + MAX_CPU_S
    for number, line in enumerate(lines_of(text), 1):
        if len(line := line.strip()) < MIN_SECRET_CHARS:
            continue
        for start in range(0, max(len(line) - OVERLAP_CHARS, 1), WINDOW_CHARS - OVERLAP_CHARS):
            if time.thread_time() > deadline:
                yield Finding(Severity.WARNING, number, "The search for secrets ran out of time here. Read the rest.")
                return
            if finding := _first(detectors, number, line[start : start + WINDOW_CHARS]):
                yield finding
                break


def _first(detectors: list[_Detector], line: int, window: str) -> Finding | None:
    for detector in detectors:
        for secret in detector.search(window):
            hint = secret[: min(4, len(secret) // 5)] + "••••"
            message = f"This may be a secret ({detector.name}: {hint}). If it is, remove it and revoke it."
            return Finding(detector.severity, line, message)
    return None


@functools.cache
def _detectors() -> list[_Detector]:
    from detect_secrets.filters.heuristic import is_sequential_string  # slow to import
    from detect_secrets.plugins import basic_auth, high_entropy_strings, keyword

    vendors = [
        getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)()
        for module, name in _VENDORS.items()
    ]
    base64, in_url, named = (
        high_entropy_strings.Base64HighEntropyString(),
        basic_auth.BasicAuthDetector(),
        keyword.KeywordDetector(),
    )
    has_keyword = re.compile("|".join(keyword.DENYLIST), re.IGNORECASE).search

    def plausible(found: Iterable[str]) -> Iterator[str]:
        for each in found:
            is_mixed = re.search(r"\d", each) and re.search("[A-Za-z]", each)
            is_real = not _STAND_IN.search(each) and not is_sequential_string(each)
            if len(each) >= MIN_SECRET_CHARS and is_mixed and is_real:
                yield each

    def assigned(window: str) -> Iterator[str]:
        if has_keyword(window):
            yield from plausible(named.analyze_string(window))
            yield from plausible(named.analyze_string(window, keyword.CONFIG_DENYLIST_REGEX_TO_GROUP))

    def random(window: str) -> Iterator[str]:
        quoted = plausible(base64.analyze_string(window))
        return (each for each in quoted if base64.calculate_shannon_entropy(each) > base64.entropy_limit)

    return [
        *(_Detector(each.secret_type, Severity.SERIOUS, each.analyze_string) for each in vendors),
        _Detector("API key", Severity.SERIOUS, lambda window: plausible(_OTHER_KEYS.findall(window))),
        _Detector("password in an address", Severity.SERIOUS, lambda window: plausible(in_url.analyze_string(window))),
        _Detector("password or key", Severity.WARNING, assigned),
        _Detector("random text", Severity.WARNING, random),
    ]
