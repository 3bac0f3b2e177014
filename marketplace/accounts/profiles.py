"""The name that a person goes by in the store."""

import re
import unicodedata

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from agents_runtime.core.text import printable
from marketplace.accounts import standing
from marketplace.accounts.models import Profile, User
from marketplace.refusals import Conflict, Refusal

MAX_HANDLE_CHARS = 40
MAX_NAME_CHARS = 80
MAX_ABOUT_CHARS = 1_000

_HANDLE = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # Persian, Indic scripts and emoji need them
_STORE = "AgentStore"
# Alone or strung together, these read as the store's own voice, or as what pages call a person with no profile.
_OFFICIAL_WORDS = (
    *("admin", "administrator", "moderator", "moderation", "operator", "official", "staff", "support", "security"),
    *("store", "system", "team", "the", "verified", "built in", "a buyer", "a creator"),
)
# Digits, and Cyrillic and Greek letters, that pass for Latin ones.
_LOOKALIKES = str.maketrans(
    "01345l\u0430\u0435\u043e\u0440\u0441\u0455\u0456\u0442\u043c\u0433\u03b1\u03b5\u03bf\u03c4\u03b9\u03bd\u0261",
    "oieasiaeopcsitmraeoting",
)


def of(user: User) -> Profile | None:
    return Profile.objects.filter(user=user).first()


def on_show() -> QuerySet[Profile]:
    return Profile.objects.filter(user__is_active=True, user__suspended_at=None).select_related("user")


def save(*, user: User, handle: str, name: str, about: str) -> Profile:
    standing.require_unsuspended(user)
    fields = {"name": _name(name), "handle": _handle(handle), "about": _about(about)}
    try:
        with transaction.atomic():
            user.profile, _ = Profile.objects.update_or_create(user=user, defaults=fields)
    except IntegrityError as error:
        raise Conflict(f"The handle {fields['handle']} is taken. Choose another.", field="handle") from error
    return user.profile


def _handle(typed: str) -> str:
    handle = typed.strip().removeprefix("@").lower()
    if not (2 <= len(handle) <= MAX_HANDLE_CHARS and _HANDLE.fullmatch(handle)):
        message = f"A handle is 2 to {MAX_HANDLE_CHARS} letters (a to z) and digits, with single hyphens between words."
        raise Refusal(message, field="handle")
    _require_unofficial(handle, field="handle")
    return handle


def _name(typed: str) -> str:
    name = " ".join(typed.split())
    if len(name) > MAX_NAME_CHARS:
        raise Refusal(f"A name is at most {MAX_NAME_CHARS} characters. This has {len(name):,}.", field="name")
    if not all(each.isprintable() or each in _JOINERS for each in name):
        raise Refusal("The name has an invisible or control character. Type it again.", field="name")
    if not any(each.isalnum() for each in name):
        raise Refusal("Give a name, with at least one letter or digit.", field="name")
    _require_unofficial(name, field="name")
    return name


def _about(typed: str) -> str:
    about = printable(typed).strip()
    if len(about) > MAX_ABOUT_CHARS:
        raise Refusal(f"Write at most {MAX_ABOUT_CHARS:,} characters. This has {len(about):,}.", field="about")
    return about


def _require_unofficial(text: str, *, field: str) -> None:
    seen = _as_seen(text)
    if _as_seen(_STORE) in seen or re.fullmatch(f"({'|'.join(map(_as_seen, _OFFICIAL_WORDS))})+", seen):
        raise Refusal(f"That {field} could be taken for the store's own. Choose another.", field=field)


def _as_seen(text: str) -> str:
    """Without case, accents, spacing or lookalike letters."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold().translate(_LOOKALIKES)))
