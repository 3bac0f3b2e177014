"""What a caller can know after a call that gave no result."""


class GatewayError(Exception):
    pass


class Refused(GatewayError):
    """This request did nothing, and its key may replay the refusal. To try again, use a new key.

    It says nothing of an earlier request whose key has expired: look for that one in a list.
    """

    def __init__(self, message: str, *, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class NotFound(Refused):
    pass


class LowBalance(Refused):
    """The platform's balance cannot cover a transfer, or the creator's cannot cover a reversal."""


class Unknown(GatewayError):
    """Stripe may have done it, now or at an earlier attempt. Look for it in a list, then repeat with the same key."""


class Off(Unknown):
    """No Stripe account is connected, so Stripe was not asked."""


class BadEvent(GatewayError):
    """A webhook's body is forged, stale or malformed."""
