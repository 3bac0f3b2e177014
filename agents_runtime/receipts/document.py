"""A receipt as a file: a statement with the proofs of the store and of the team."""

import json
from typing import Any, NoReturn

from pydantic import ValidationError

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import MIB
from agents_runtime.receipts.signatures import Json, Signer, signer_of
from agents_runtime.receipts.statement import RECEIPT_FORMAT, Statement

MAX_RECEIPT_BYTES = 64 * MIB
MAX_PROOFS = 2


class Forged(Exception):
    """The receipt is not as its signers left it."""


def signed(statement: Statement, *, store: Signer, team: Signer, created: str) -> str:
    unsigned = statement.model_dump(mode="json")
    proofs = [signer.proof(unsigned, created=created) for signer in (store, team)]
    return json.dumps(unsigned | {"proof": proofs}, indent=1, ensure_ascii=False) + "\n"


def parse(content: bytes, name: str) -> Json:
    """Takes nothing that two readers could read differently. Raises BadInput."""
    if len(content) > MAX_RECEIPT_BYTES:
        raise BadInput(f"{name} is larger than {MAX_RECEIPT_BYTES // MIB} MiB, which no receipt is.")
    try:
        found = json.loads(content, object_pairs_hook=_once_each, parse_float=_not_whole, parse_constant=_not_whole)
    except (ValueError, RecursionError) as error:
        cause = "It is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        raise BadInput(f"{name} cannot be read as a receipt. {cause}. Download it again.") from error
    if not isinstance(found, dict) or not {"proof", "store"} & found.keys():
        raise BadInput(f"{name} is not a signed receipt. Get that from the Receipt tab of the run's page.")
    return found


def opened(receipt: Json) -> Statement:
    """Nothing is believed before the signatures are. Raises Forged, or BadInput for a format that is not known."""
    proofs = receipt.get("proof")
    if not isinstance(proofs, list) or len(proofs) != MAX_PROOFS:
        raise Forged("It does not have two signatures, the store's and the team's.")
    signers = [signer_of(receipt, proof) for proof in proofs]
    if None in signers:
        raise Forged("It has been changed since it was signed.")
    if receipt.get("format") != RECEIPT_FORMAT:
        raise BadInput(f"This AgentStore reads receipts of format {RECEIPT_FORMAT}. Upgrade it to check this one.")
    try:
        statement = Statement.model_validate(receipt)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise Forged(f"No store would have written its `{place[:200]}`.") from error
    if signers != [statement.store.id, statement.team.id]:
        raise Forged("It was not signed by the store and the team that it names.")
    return statement


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"It has the key {name!r} twice")
        found[name] = value
    return found


def _not_whole(number: str) -> NoReturn:
    raise ValueError(f"It has the number {number}, and a receipt's are all whole")
