"""What the store needs to know of Stripe's objects. Stripe adds statuses without notice, so those stay strings."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

CURRENCY = "usd"
MICROS_PER_CENT = 10_000

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Checkout:
    id: str
    reference: str
    url: str  # empty unless it is open
    status: str  # open, complete or expired
    payment_status: str  # paid, unpaid or no_payment_required; a complete one can still be unpaid
    amount_micros: int
    currency: str
    payment_id: str  # empty until the buyer has tried to pay
    is_live: bool
    created_at: datetime
    expires_at: datetime

    @property
    def is_paid(self) -> bool:
        return self.payment_status == "paid"

    @classmethod
    def read(cls, found: Json) -> Self:
        return cls(
            id=found["id"],
            reference=_reference(found),
            url=found.get("url") or "",
            status=found["status"],
            payment_status=found["payment_status"],
            amount_micros=_micros(found["amount_total"] or 0),
            currency=found["currency"] or "",
            payment_id=found["payment_intent"] or "",
            is_live=found["livemode"],
            created_at=_time(found["created"]),
            expires_at=_time(found["expires_at"]),
        )


@dataclass(frozen=True)
class Payment:
    """A payment intent."""

    id: str
    reference: str  # its checkout's
    status: str
    received_micros: int
    currency: str
    charge_id: str  # what its balance transaction names as the source

    @property
    def has_failed(self) -> bool:
        """Final only once its checkout is complete, as when a delayed method bounces."""
        return self.status in ("requires_payment_method", "canceled")

    @classmethod
    def read(cls, found: Json) -> Self:
        received, charge = _micros(found["amount_received"]), found["latest_charge"] or ""
        return cls(found["id"], _reference(found), found["status"], received, found["currency"], charge)


@dataclass(frozen=True)
class Refund:
    id: str
    reference: str  # empty if it was made in Stripe's dashboard
    payment_id: str
    status: str  # pending, requires_action, succeeded, failed or canceled; one that succeeded can fail later
    amount_micros: int
    currency: str
    created_at: datetime

    @property
    def has_failed(self) -> bool:
        return self.status in ("failed", "canceled")

    @classmethod
    def read(cls, found: Json) -> Self:
        return cls(
            id=found["id"],
            reference=_reference(found),
            payment_id=found["payment_intent"] or "",
            status=found["status"],
            amount_micros=_micros(found["amount"]),
            currency=found["currency"],
            created_at=_time(found["created"]),
        )


@dataclass(frozen=True)
class Dispute:
    id: str
    payment_id: str
    status: str  # such as warning_needs_response, needs_response, under_review, won or lost
    reason: str
    amount_micros: int  # can differ from the payment's
    withdrawn_micros: int  # what Stripe has taken and not put back, fees aside: nothing for an inquiry, or once won
    currency: str
    created_at: datetime

    @classmethod
    def read(cls, found: Json) -> Self:
        return cls(
            id=found["id"],
            payment_id=found["payment_intent"] or "",
            status=found["status"],
            reason=found["reason"],
            amount_micros=_micros(found["amount"]),
            withdrawn_micros=-_micros(sum(moved["amount"] for moved in found["balance_transactions"])),
            currency=found["currency"],
            created_at=_time(found["created"]),
        )


@dataclass(frozen=True)
class Transfer:
    id: str
    reference: str  # also its transfer group
    account_id: str
    amount_micros: int
    reversed_micros: int
    created_at: datetime

    @classmethod
    def read(cls, found: Json) -> Self:
        return cls(
            id=found["id"],
            reference=found["transfer_group"] or "",
            account_id=found["destination"],
            amount_micros=_micros(found["amount"]),
            reversed_micros=_micros(found["amount_reversed"]),
            created_at=_time(found["created"]),
        )


@dataclass(frozen=True)
class Reversal:
    id: str
    reference: str  # empty if it was made in Stripe's dashboard
    transfer_id: str
    amount_micros: int
    created_at: datetime

    @classmethod
    def read(cls, found: Json) -> Self:
        return cls(found["id"], _reference(found), found["transfer"], _micros(found["amount"]), _time(found["created"]))


@dataclass(frozen=True)
class Balance:
    available_micros: int
    pending_micros: int

    @classmethod
    def read(cls, found: Json) -> Self:
        def dollars(parts: list[Json]) -> int:
            return _micros(sum(part["amount"] for part in parts if part["currency"] == CURRENCY))

        return cls(dollars(found["available"]), dollars(found["pending"]))


@dataclass(frozen=True)
class BalanceTransaction:
    id: str
    category: str  # charge, refund, refund_failure, dispute, dispute_reversal, transfer, transfer_reversal and others
    source_id: str  # the charge, refund, dispute or transfer
    amount_micros: int  # into the platform's balance, before Stripe's fee
    fee_micros: int
    currency: str
    created_at: datetime

    @classmethod
    def read(cls, found: Json) -> Self:
        return cls(
            id=found["id"],
            category=found["reporting_category"],
            source_id=found["source"] or "",
            amount_micros=_micros(found["amount"]),
            fee_micros=_micros(found["fee"]),
            currency=found["currency"],
            created_at=_time(found["created"]),
        )


@dataclass(frozen=True)
class Event:
    """Only a prompt to fetch the object: what an event says of it may be old, and follows another API version."""

    id: str
    type: str
    object_id: str
    object_kind: str  # checkout.session, charge, refund, dispute, transfer and others
    payment_id: str  # of the checkout, charge, refund or dispute; else empty
    is_live: bool
    created_at: datetime

    @classmethod
    def read(cls, found: Json) -> Self:
        subject = found["data"]["object"]
        return cls(
            id=found["id"],
            type=found["type"],
            object_id=subject.get("id") or "",
            object_kind=subject["object"],
            payment_id=subject.get("payment_intent") or "",
            is_live=found["livemode"],
            created_at=_time(found["created"]),
        )


@dataclass(frozen=True)
class Webhook:
    url: str
    event_types: tuple[str, ...]  # "*" is all
    is_enabled: bool

    @classmethod
    def read(cls, found: Json) -> Self:
        return cls(found["url"], tuple(found["enabled_events"]), found["status"] == "enabled")


def cents(amount_micros: int) -> int:
    whole, rest = divmod(amount_micros, MICROS_PER_CENT)
    if rest or whole <= 0:
        raise ValueError(f"Stripe moves whole cents above zero, not {amount_micros} micros.")
    return whole


def rounded_down(micros: int) -> int:
    """To a whole cent."""
    return micros - micros % MICROS_PER_CENT


def rounded_up(micros: int) -> int:
    return -rounded_down(-micros)


def _micros(amount_cents: int) -> int:
    return amount_cents * MICROS_PER_CENT


def _reference(found: Json) -> str:
    return str((found.get("metadata") or {}).get("reference", ""))


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
