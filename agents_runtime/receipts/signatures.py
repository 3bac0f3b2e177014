"""Ed25519 keys named by `did:key`, and W3C Data Integrity proofs in the `eddsa-jcs-2022` cryptosuite."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import base58
import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

SEED_BYTES = 32
DID_PATTERN = r"did:key:z6Mk[1-9A-HJ-NP-Za-km-z]{44}"

_METHOD = "did:key:"
_ED25519_PUBLIC = b"\xed\x01"  # its multicodec
_SUITE = {"type": "DataIntegrityProof", "cryptosuite": "eddsa-jcs-2022", "proofPurpose": "assertionMethod"}
_MAX_ENCODED_CHARS = 100  # decoding base 58 takes quadratic time

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Signer:
    seed: bytes = field(repr=False)

    @property
    def did(self) -> str:
        public = Ed25519PrivateKey.from_private_bytes(self.seed).public_key()
        return _METHOD + _encoded(_ED25519_PUBLIC + public.public_bytes_raw())

    def proof(self, document: Json, *, created: str) -> dict[str, Any]:
        options = {**_SUITE, "created": created, "verificationMethod": _method_of(self.did)}
        options |= {name: document[name] for name in ["@context"] if name in document}
        signature = Ed25519PrivateKey.from_private_bytes(self.seed).sign(_hashed(document, options))
        return options | {"proofValue": _encoded(signature)}


def signer_of(document: Json, proof: Any) -> str | None:
    """Who made this proof of this document. None if nobody did."""
    try:
        options = {name: value for name, value in proof.items() if name != "proofValue"}
        did = options["verificationMethod"].partition("#")[0]
        codec_and_key = _decoded(did.removeprefix(_METHOD))
        key = Ed25519PublicKey.from_public_bytes(codec_and_key.removeprefix(_ED25519_PUBLIC))
        key.verify(_decoded(proof["proofValue"]), _hashed(document, options))
    except (InvalidSignature, ValueError, LookupError, TypeError, AttributeError):
        return None
    is_ours = all(options.get(name) == value for name, value in _SUITE.items())
    is_well_named = did == _METHOD + _encoded(_ED25519_PUBLIC + key.public_bytes_raw())
    return str(did) if is_ours and is_well_named and options["verificationMethod"] == _method_of(did) else None


def _hashed(document: Json, options: Json) -> bytes:
    unsigned = {name: value for name, value in document.items() if name != "proof"}
    return b"".join(hashlib.sha256(rfc8785.dumps(part)).digest() for part in (dict(options), unsigned))


def _method_of(did: str) -> str:
    return f"{did}#{did.removeprefix(_METHOD)}"


def _encoded(raw: bytes) -> str:
    return f"z{base58.b58encode(raw).decode()}"


def _decoded(text: str) -> bytes:
    if len(text) > _MAX_ENCODED_CHARS or _encoded(raw := base58.b58decode(text[1:])) != text:
        raise ValueError("not multibase base58btc")
    return raw
