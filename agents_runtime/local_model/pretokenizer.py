"""Corrects how a converted model splits text before tokenizing it.

Ollama's converter does not recognise SmolLM's rule and records a generic one, which splits code differently from
training. The model then reads `a + b` with a stray space, and copies such spaces into the indentation of its repairs.
"""

import json
import shutil
import struct
from pathlib import Path

_HEADER_BYTES = 16 * 1024 * 1024
_COUNT_OF_KEYS_AT = 16
_STRING_TYPE = 8
_TENSOR_ALIGNMENT = 32


def uses_smollm_rule(weights: Path) -> bool:
    """Whether the tokenizer splits off single digits and then follows GPT-2."""
    rule = json.loads((weights / "tokenizer.json").read_bytes()).get("pre_tokenizer") or {}
    stages = [
        (each["type"], each.get("individual_digits") or each.get("use_regex")) for each in rule.get("pretokenizers", ())
    ]
    return stages == [("Digits", True), ("ByteLevel", True)]


def copy_with_smollm_rule(gguf: Path, corrected: Path) -> None:
    generic, right = _pair(b"tokenizer.ggml.pre", b"default"), _pair(b"tokenizer.ggml.pre", b"smollm")
    # A filler key makes the header grow by whole blocks, so the tensors after it stay aligned.
    filler_bytes = (len(generic) - len(right) - len(_pair(b"general.filler", b""))) % _TENSOR_ALIGNMENT
    with gguf.open("rb") as source, corrected.open("wb") as sink:
        header = bytearray(source.read(_HEADER_BYTES))
        if generic in header:
            (keys,) = struct.unpack_from("<Q", header, _COUNT_OF_KEYS_AT)
            struct.pack_into("<Q", header, _COUNT_OF_KEYS_AT, keys + 1)
        sink.write(header.replace(generic, right + _pair(b"general.filler", b" " * filler_bytes), 1))
        shutil.copyfileobj(source, sink)


def _pair(key: bytes, value: bytes) -> bytes:
    return struct.pack("<Q", len(key)) + key + struct.pack("<IQ", _STRING_TYPE, len(value)) + value
