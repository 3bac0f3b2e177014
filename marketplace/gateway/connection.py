"""Which Stripe this store talks to. It comes from the environment, so commands can ask before Django is set up."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from enum import StrEnum

from agents_runtime.core.errors import BadInput

FAKE_SETTING = "AGENTSTORE_FAKE_STRIPE"  # the fake's address, which `up` gives its children
FAKE_KEY = "sk_test_fake"


class Mode(StrEnum):
    FAKE = "fake"
    TEST = "test"
    LIVE = "live"
    OFF = "off"


@dataclass(frozen=True)
class Connection:
    mode: Mode
    key: str = field(default="", repr=False)
    webhook_secret: str = field(default="", repr=False)
    address: str | None = None  # None is Stripe's own
    why_off: str = ""


def mode() -> Mode:
    return current().mode


def why_off() -> str:
    """For the operator. Empty while payments are on."""
    return current().why_off


def wants_fake() -> bool:
    """Whether `up`, or a command, should start the fake."""
    return _is_local() and not _setting("STRIPE_SECRET_KEY") and not _setting(FAKE_SETTING)


def fake_webhook_secret() -> str:
    own = hashlib.sha256(f"fake stripe:{_setting('AGENTSTORE_SECRET_KEY')}".encode()).hexdigest()
    return _setting("STRIPE_WEBHOOK_SECRET") or f"whsec_{own}"


def current() -> Connection:
    """In production a setting that cannot be used raises BadInput. In local mode it only turns payments off."""
    try:
        return _read(_setting("STRIPE_SECRET_KEY"), _setting("STRIPE_WEBHOOK_SECRET"), _setting(FAKE_SETTING))
    except BadInput as fault:
        if _is_local():
            return Connection(Mode.OFF, why_off=str(fault))
        raise


def _read(key: str, webhook_secret: str, fake: str) -> Connection:
    if not _is_local() and (fake or key == FAKE_KEY):
        raise BadInput(
            f"Production cannot use the fake Stripe, whose money is not real. Unset {FAKE_SETTING}, "
            "and set STRIPE_SECRET_KEY to a key of your own account, or leave it empty to turn payments off."
        )
    shape = re.fullmatch(r"[sr]k_(test|live)_\w+", key, re.ASCII)
    if key and not shape:
        raise BadInput("STRIPE_SECRET_KEY is not a secret key: those begin with sk_test_, sk_live_ or rk_.")
    if shape and shape[1] == Mode.LIVE and _is_local():
        raise BadInput(
            "STRIPE_SECRET_KEY is a live key, and local mode has only play money. "
            "Use a test key, or set AGENTSTORE_MODE=production."
        )
    if fake:
        if not re.fullmatch(r"http://127\.0\.0\.1:\d{1,5}", fake, re.ASCII):
            raise BadInput(f"{FAKE_SETTING} must look like http://127.0.0.1:PORT. Unset it, and `up` will choose.")
        return Connection(Mode.FAKE, FAKE_KEY, fake_webhook_secret(), fake)
    if not shape:
        return Connection(Mode.OFF, why_off="STRIPE_SECRET_KEY is not set.")
    if not re.fullmatch(r"whsec_[!-~]+", webhook_secret):
        raise BadInput("Set STRIPE_WEBHOOK_SECRET to the signing secret of your webhook. It begins with whsec_.")
    return Connection(Mode(shape[1]), key, webhook_secret)


def _is_local() -> bool:
    return _setting("AGENTSTORE_MODE") != "production"


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()
