"""Sorts providers' errors, which share no shape, into those worth another attempt and those that are not."""

import json
import re
from collections.abc import Mapping

from agents_runtime.core.model import Fault, ProviderError
from agents_runtime.core.text import printable

_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)")
_OVERFLOW = re.compile(r"prompt is too long|context_length_exceeded|maximum context length|exceed_context_size", re.I)
_NO_SCHEMAS = re.compile(r"response_format|json_schema|output_config|structured output|grammar", re.I)
_REFUSAL_TYPES = re.compile(r"(invalid_request|authentication|permission|not_found|billing)_error")
_PASSING_STATUSES = {408, 409, 425, 429}


class SchemaRefused(ProviderError):
    """The server cannot constrain a reply to this schema. The next attempt goes without."""

    def __init__(self, detail: str) -> None:
        super().__init__(Fault.PASSING, detail)


def classify(
    *, status: int, body: object, headers: Mapping[str, str], key: str, sent_schema: bool = False
) -> ProviderError:
    """`status` is 200 for an error that arrives inside a stream."""
    said = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False, default=str)
    # An answer to a bad key may quote it, whole or in part, and this text is shown to buyers.
    quoted = "the operator's key was not accepted" if status in (401, 403) else said.replace(key or "\0", "[key]")
    detail = printable(f"HTTP {status}: {quoted[:300]}" if status != 200 else f"in the stream: {quoted[:300]}")
    if _OVERFLOW.search(said):
        return ProviderError(Fault.CONTEXT_OVERFLOW, detail)
    if sent_schema and status in (400, 422, 501) and _NO_SCHEMAS.search(said):
        return SchemaRefused(detail)
    passing = not _REFUSAL_TYPES.search(said) if status == 200 else status >= 500 or status in _PASSING_STATUSES
    if _NO_CREDIT.search(said) or not passing:
        return ProviderError(Fault.PERMANENT, detail, status=status)
    wait = headers.get("retry-after", "")
    wait_s = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0
    return ProviderError(Fault.PASSING, detail, retry_after_s=wait_s, status=429 if "rate_limit" in said else status)


def broken(error: Exception) -> ProviderError:
    return ProviderError(Fault.PASSING, f"the connection failed or the answer was malformed ({type(error).__name__})")


def unfinished() -> ProviderError:
    return ProviderError(Fault.PASSING, "the stream ended before the reply did")


def count(reported: object) -> int:
    """A token count from a server that may send null, or nonsense."""
    return reported if isinstance(reported, int) and 0 <= reported < 10**9 else 0
