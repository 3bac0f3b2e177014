"""Reads the names and addresses that people type."""

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from marketplace.refusals import Refusal

MAX_EMAIL_CHARS = 254


def address(text: str) -> str:
    email = text.strip().lower()
    try:
        validate_email(email if len(email) <= MAX_EMAIL_CHARS and email.isprintable() else "")
    except ValidationError as error:
        raise Refusal(f"{email[:80]!r} is not an e-mail address.", field="email") from error
    return email


def name(text: str, *, max_chars: int) -> str:
    line = " ".join(text.split())
    if not line:
        raise Refusal("Give it a name.", field="name")
    if len(line) > max_chars:
        raise Refusal(f"A name has at most {max_chars} characters, and this has {len(line):,}.", field="name")
    if not line.isprintable():
        raise Refusal("The name holds a character that cannot be shown. Type it again.", field="name")
    return line
