"""What a receipt says. Receipts are kept for ever, so a field may be added, with a default, but never changed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agents_runtime.core.events import FileRef
from agents_runtime.core.money import Price, Usage
from agents_runtime.receipts.signatures import DID_PATTERN

RECEIPT_FORMAT = 1

Did = Annotated[str, Field(pattern=f"^{DID_PATTERN}$")]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Store(_Part):
    id: Did
    url: str  # only what the signer says of itself


class Team(_Part):
    id: Did
    slug: str
    version: int
    digest: str  # of its file


class Run(_Part):
    id: str
    hired_by: str | None
    started_at: str
    ended_at: str
    status: str
    stop_reason: str
    verdict: str


class Bill(_Part):
    currency: str
    pricing: str
    cap_micros: int
    spent_micros: int  # on the work, whoever paid for it
    fee_micros: int
    paid_micros: int  # by the buyer, fee included
    hired_micros: int = 0  # of what was spent: on hired teams and people
    own_key_micros: int = 0  # of what was spent: billed by the buyer's own provider


class Call(_Part):
    title: str
    role: str
    model: str
    outcome: str
    rates: Price
    usage: Usage
    estimated: bool
    charged_micros: int
    on_own_key: bool = False


class Review(_Part):
    title: str
    round: int
    reviewer: str
    verdict: str


class Wage(_Part):
    role: str  # that the person played. Who they are is left out.
    charged_micros: int


class Chain(_Part):
    entries: int
    head: str


class Statement(_Part):
    """It has no goal and none of a model's prose, so its holder can show it to anybody."""

    type: Literal["AgentStoreReceipt"] = "AgentStoreReceipt"
    format: int = RECEIPT_FORMAT
    store: Store
    team: Team
    run: Run
    bill: Bill
    calls: list[Call]
    reviews: list[Review]
    journal: Chain
    checks: str | None  # the digest of the salted file of acceptance checks, if there were any
    files: dict[str, FileRef] | None  # None: they were withheld, and only the journal's last entry names them
    hires: list[dict[str, Any]]  # each a whole receipt
    wages: list[Wage] = []
